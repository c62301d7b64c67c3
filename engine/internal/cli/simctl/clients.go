package simctl

func clientVerbs() []verb { return nil }
