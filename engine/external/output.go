package external

import "fmt"

// MaxUnreadOutput is how much of a command's output may be unread before the command is ended. The command itself
// stops sooner, so it takes a background job or a daemon to get there.
const MaxUnreadOutput = 32 << 20

// output is a command's standard output or standard error.
type output struct {
	call     *call
	isStderr bool
}

// Write cannot block, since it does not know which of the command's tasks has called it. It pauses them all, and
// each stops when it next gives way.
func (o output) Write(text []byte) (int, error) {
	c := o.call
	if c.task.Done() || c.task.Killed() {
		return len(text), nil
	}
	if c.unread > MaxUnreadOutput {
		const format = "raftarium: the command's unread output has passed the limit of %d MiB\n"
		c.tell(Event{Body: fmt.Sprintf(format, MaxUnreadOutput>>20), IsStderr: true})
		c.tell(Event{IsLast: true, ExitStatus: 1})
		c.deliver = nil
		c.task.Terminate(false)
		return len(text), nil
	}
	c.unread += len(text)
	c.tell(Event{Body: string(text), IsStderr: o.isStderr})
	if c.unread >= Window {
		c.task.Pause()
	}
	return len(text), nil
}

func (c *call) resume() {
	if c.unread < Window {
		c.task.Continue()
	}
}
