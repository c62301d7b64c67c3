package trace

func clientTypes() []Event { return nil }
