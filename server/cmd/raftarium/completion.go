package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"raftarium/scenarios"
)

// addCompletion offers scenarios to each command whose usage line takes NAME|FILE, and nothing to those with no arguments.
func addCompletion(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		if strings.Contains(cmd.Use, "NAME|FILE") {
			cmd.ValidArgsFunction = completeScenario
		} else if cmd.Use == cmd.Name() {
			cmd.ValidArgsFunction = cobra.NoFileCompletions
		}
	}
}

func completeScenario(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var offers []string
	for _, entry := range scenarios.Catalogue() {
		if strings.HasPrefix(entry.Name, typed) {
			offers = append(offers, entry.Name)
		}
	}
	if len(offers) == 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	// A shell lists files only when it is offered nothing else.
	files, _ := os.ReadDir(".")
	for _, file := range files {
		if name := file.Name(); strings.HasPrefix(name, typed) && name[0] != '.' {
			if file.IsDir() {
				name += "/"
			}
			offers = append(offers, name)
		}
	}
	return offers, cobra.ShellCompDirectiveDefault
}
