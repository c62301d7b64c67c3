package certs

import (
	"maps"
	"slices"
	"strings"

	"raftarium/engine/internal/pki"
	"raftarium/engine/internal/shell"
)

// CompleteOpenSSL completes a command, one of its options, or a file.
func CompleteOpenSSL(p shell.Partial) (words []string) {
	if len(p.Args) == 1 {
		return slices.Collect(maps.Keys(opensslCommands))
	}
	if !strings.HasPrefix(p.Word, "-") {
		return p.Paths(p.Word)
	}
	for option := range strings.FieldsSeq(opensslCommands[p.Args[1]].options) {
		words = append(words, "-"+strings.TrimSuffix(option, "="))
	}
	return words
}

// CompleteKubeadm completes the next word of a command.
func CompleteKubeadm(p shell.Partial) (words []string) {
	commands := []string{"certs check-expiration", "certs renew all", "init phase certs " + pki.KubeadmAuthority.Name}
	for _, role := range pki.KubeadmLeaves {
		commands = append(commands, "certs renew "+role.Name, "init phase certs "+role.Name)
	}
	typed := p.Args[1:]
	for _, command := range commands {
		if all := strings.Fields(command); len(all) > len(typed) && slices.Equal(all[:len(typed)], typed) {
			words = append(words, all[len(typed)])
		}
	}
	return words
}
