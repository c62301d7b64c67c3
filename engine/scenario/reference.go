package scenario

import (
	"slices"

	"raftarium/engine"
)

// Executor runs a command to its end, as an engine.Run does.
type Executor interface {
	Execute(command string) (engine.Exchange, error)
}

// Expecting returns the scenario with each command of a plain script made to expect what it does
// on reference. If every command expects something already, nothing is run.
func (s *Scenario) Expecting(reference Executor) (*Scenario, error) {
	if !slices.ContainsFunc(s.commands, func(c *command) bool { return !c.checked }) {
		return s, nil
	}
	result, err := s.Play(reference)
	if err != nil {
		return nil, err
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
