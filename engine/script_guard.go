package engine

// scriptGuard holds a script that is played through the Terminal to the limits that Execute sets. It looks
// only after events, so it trips at the same point however the calls of Advance divide the time.
type scriptGuard struct {
	// command numbers the command that is being watched.
	command  int
	forecast forecast
	// shellWork is the shell's work at the last look ahead.
	shellWork int64
}

// guardScript ends the running command of a script, if that is bound to pass a limit.
func (r *Run) guardScript() {
	command, running := r.console.RunningScripted()
	if !running {
		return
	}
	if command != r.script.command {
		r.script = scriptGuard{command: command, forecast: r.newForecast()}
		// A run must replay alike with a trace and without one.
		r.script.forecast.ignoresTrace = true
	}
	if err := r.script.check(r); err != nil {
		r.console.AbortScript(err.Error())
	}
}

func (g *scriptGuard) check(r *Run) error {
	switch {
	case r.Now() > g.forecast.timeLimit:
		return ErrStuck
	case r.effort() > g.forecast.eventLimit:
		return errTooManyEvents
	case r.steps%eventsBetweenLooks != 0 && r.shell.Work() == g.shellWork:
		return nil
	}
	// The shell may have just gone to sleep, and with no cluster there will be no later event to notice that.
	g.shellWork = r.shell.Work()
	if r.undisturbedUntil() > g.forecast.timeLimit {
		return ErrStuck
	}
	return g.forecast.check()
}
