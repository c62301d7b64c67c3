package scenario

import (
	"raftarium/engine"
)

// Executor runs a command to its end, as an engine.Run does.
type Executor interface {
	Execute(command string) (engine.Exchange, error)
}

// Expecting returns the scenario with each command of a plain script made to expect what it does
// on reference. If every command expects something already, nothing is run.
func (s *Scenario) Expecting(reference Executor) (*Scenario, error) {
	if !s.IsScript() {
		return s, nil
	}
	result, err := s.Play(reference)
	if err != nil {
		return nil, err
	}
	if failures := result.failures(); len(failures) > 0 {
		return nil, s.errorAt(failures[0].Line-1, "it fails in the simulator, so it has nothing to be compared with: %s", failures[0].Cause)
	}
	filled := *s
	filled.commands = nil
	for i, exchange := range result.exchanges {
		c := *s.commands[i]
		if !c.checked {
			c.checked, c.status = true, exchange.Status
			for _, output := range outputLines(exchange.Output) {
				c.expected = append(c.expected, readExpectation(escape(output)))
			}
		}
		filled.commands = append(filled.commands, &c)
	}
	return &filled, nil
}
