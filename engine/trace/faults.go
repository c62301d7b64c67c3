package trace

func faultTypes() []Event { return nil }
