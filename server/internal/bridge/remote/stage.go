package remote

import (
	"fmt"
	"strings"

	"raftarium/server/internal/bridge/target"
)

// stage says which real address plays each member of a scenario.
type stage struct{ roles []role }

// role has the name and the address that the simulator would give. Real is empty if none was given.
type role struct{ name, address, real string }

func (s *stage) add(consul bool, name, played string) {
	number := len(s.roles) + 1
	address := fmt.Sprintf("127.0.0.%d:2379", number)
	if consul {
		address = fmt.Sprintf("127.0.0.%d:8500", number)
	} else if number > 1 && number <= 6 {
		address = fmt.Sprintf("127.0.0.1:%d2379", number)
	}
	s.roles = append(s.roles, role{name, address, played})
}

func (s *stage) resolve(typed string) (string, error) {
	for _, r := range s.roles {
		_, port, _ := strings.Cut(r.address, ":")
		_, found := target.Match([]string{"http://" + r.address, "http://" + strings.ToLower(r.name) + ":" + port}, typed)
		if (found || typed == r.name) && r.real != "" {
			return r.real, nil
		}
	}
	return "", fmt.Errorf("--against gave no address for %s", typed)
}

// shown is how a target is written in output. With no stage, that is as it is.
func (s *stage) shown(address string) string {
	if s != nil {
		for _, r := range s.roles {
			if r.real == address {
				return r.address
			}
		}
	}
	return strings.TrimPrefix(address, "http://")
}
