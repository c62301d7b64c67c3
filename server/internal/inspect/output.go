package inspect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"raftarium/engine/evidence"
	"raftarium/server/wire/inspection"
)

// Facts is what --json prints: the document without its trace, after the answers that a script most often wants.
type Facts struct {
	Format  int      `json:"format"`
	Members []string `json:"members"`
	// Leaders are those that the logs or the votes in the WALs prove, in order.
	Leaders      []Leader        `json:"leaders"`
	DivergedKeys []string        `json:"diverged_keys"`
	Report       evidence.Report `json:"report"`
	Data         inspection.Data `json:"data"`
}

// Leader is one member leading one term. Term is 0 if it is unknown. Cluster is set if there are several.
type Leader struct {
	Term    uint64 `json:"term"`
	Member  string `json:"member"`
	Cluster string `json:"cluster,omitempty"`
}

// MarshalJSON writes an unknown term as null, so that no script takes it for a term.
func (l Leader) MarshalJSON() ([]byte, error) {
	type plain Leader
	var term *uint64
	if l.Term != 0 {
		term = &l.Term
	}
	return json.Marshal(struct {
		Term *uint64 `json:"term"`
		plain
	}{term, plain(l)})
}

// FactsOf sums up a document.
func FactsOf(document *inspection.Document) Facts {
	facts := Facts{inspection.Format, []string{}, []Leader{}, []string{}, document.Report, document.Data}
	var clusters []string
	leaders, given := map[string][]Leader{}, map[string]string{}
	addMember := func(name, id string) {
		given[name] = strings.TrimSuffix(name, fmt.Sprintf(" (%.8s)", id))
	}
	for _, c := range document.Report.Clusters {
		clusters = append(clusters, c.Name)
		for _, member := range c.Members {
			addMember(member.Name, member.ID)
		}
		for _, leadership := range c.Leaders {
			leaders[c.Name] = append(leaders[c.Name], Leader{Term: leadership.Term, Member: leadership.Leader})
		}
	}
	for _, c := range document.Data.Clusters {
		if !slices.Contains(clusters, c.Name) {
			clusters = append(clusters, c.Name)
		}
		for _, member := range c.Members {
			addMember(member.Name, member.ID)
		}
		for _, difference := range c.Differences {
			facts.DivergedKeys = append(facts.DivergedKeys, difference.Key)
		}
		leaders[c.Name] = addElected(leaders[c.Name], c.Elections)
	}
	// In one cluster, a member and its replacement go by the one name that the operator gave them.
	names := maps.Keys(given)
	if len(clusters) == 1 {
		names = maps.Values(given)
	}
	facts.Members = slices.AppendSeq(facts.Members, names)
	slices.Sort(facts.Members)
	facts.Members = slices.Compact(facts.Members)
	for _, name := range clusters {
		for _, leader := range leaders[name] {
			if len(clusters) > 1 {
				leader.Cluster = name
			} else {
				leader.Member = cmp.Or(given[leader.Member], leader.Member)
			}
			facts.Leaders = append(facts.Leaders, leader)
		}
	}
	return facts
}

// addElected fills in the terms that the logs leave out. If terms began again, a WAL has only the last series.
func addElected(leaders []Leader, elections []inspection.Election) []Leader {
	start := max(len(leaders)-1, 0)
	for start > 0 && leaders[start-1].Term < leaders[start].Term {
		start--
	}
	for _, election := range elections {
		at, isLogged := slices.BinarySearchFunc(leaders[start:], election.Term, func(leader Leader, term uint64) int {
			return cmp.Compare(leader.Term, term)
		})
		if election.Leader != "" && !isLogged {
			leaders = slices.Insert(leaders, start+at, Leader{Term: election.Term, Member: election.Leader})
		}
	}
	return leaders
}

// IsEmpty says that no input was a log or data that could be read.
func IsEmpty(document *inspection.Document) bool {
	return len(document.Report.Clusters) == 0 && len(document.Data.Clusters) == 0
}

// Problems has a sentence for each input that was not read, or not to its end.
func Problems(document *inspection.Document) (texts []string) {
	for _, problem := range document.Data.Problems {
		texts = append(texts, problem.Text)
	}
	for _, problem := range document.Report.Problems {
		texts = append(texts, problem.Text)
	}
	return texts
}
