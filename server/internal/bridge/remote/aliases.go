package remote

import (
	"fmt"
	"strings"

	"raftarium/server/internal/bridge/target"
)

// aliasTable says which real address each member of a scenario stands for.
type aliasTable struct{ aliases []alias }

// alias has the name and the address that the simulator would give a member. Real is empty if --against gave none.
type alias struct{ name, address, real string }

func (t *aliasTable) add(consul bool, name, realAddress string) {
	number := len(t.aliases) + 1
	address := fmt.Sprintf("127.0.0.%d:2379", number)
	if consul {
		address = fmt.Sprintf("127.0.0.%d:8500", number)
	} else if number > 1 && number <= 6 {
		address = fmt.Sprintf("127.0.0.1:%d2379", number)
	}
	t.aliases = append(t.aliases, alias{name, address, realAddress})
}

func (t *aliasTable) resolve(typed string) (string, error) {
	for _, a := range t.aliases {
		_, port, _ := strings.Cut(a.address, ":")
		_, found := target.Match([]string{"http://" + a.address, "http://" + strings.ToLower(a.name) + ":" + port}, typed)
		if (found || typed == a.name) && a.real != "" {
			return a.real, nil
		}
	}
	return "", fmt.Errorf("--against gave no address for %s", typed)
}

// shown is how a target is written in output. With no table, that is its real address.
func (t *aliasTable) shown(address string) string {
	if t != nil {
		for _, a := range t.aliases {
			if a.real == address {
				return a.address
			}
		}
	}
	return strings.TrimPrefix(address, "http://")
}
