package simctl

func faultVerbs() []verb { return nil }
