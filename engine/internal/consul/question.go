package consul

import (
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/member"
	"raftarium/engine/internal/record"
)

// commandLine is the client that a person drives. Any other works by itself.
const commandLine = "consul"

func about(intent member.Intent, label string) member.Question {
	return member.Question{Label: label, Intent: intent}
}

func readQuestion(query client.Query, key string, recurse bool) member.Question {
	question := about(member.Read, keyLabel("get", key, recurse))
	if query.WaitIndex > 0 {
		question.Intent = member.Wait
	}
	question.Text = func() string {
		switch {
		case query.Stale:
			return question.Label + " (stale)"
		case query.Consistent:
			return question.Label + " (consistent)"
		default:
			return ""
		}
	}
	question.Result = func(answer any) string {
		switch found := answer.(listing); {
		case found.count == 0:
			return "no key"
		case recurse:
			return record.Count(found.count, "key")
		default:
			return "value " + showValue(found.pairs[0].Value)
		}
	}
	return question
}

func writeQuestion(w client.Write) member.Question {
	question := about(member.Write, writeLabel(w))
	if !w.Delete {
		question.Text = func() string { return question.Label + " " + showValue(w.Value) }
	}
	question.Result = func(answer any) string {
		if !answer.(written).ok {
			return "CAS failed"
		}
		return ""
	}
	return question
}

func showValue(value []byte) string { return record.Brief(record.DisplayValue(string(value))) }
