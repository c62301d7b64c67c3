package scenario

import (
	"fmt"
	"regexp"
	"strings"

	"raftarium/engine"
	"raftarium/engine/internal/bug"
)

const (
	releaseNumber = `v?([23]\.\d{1,2}\.\d{1,3}(?:-(?:alpha|beta|rc)\.\d)?)`
	oldestSeries  = "3.4"
)

var (
	// releasePatterns find a server's release, the surest first: in what it prints, and then in prose or an image's tag.
	releasePatterns = []*regexp.Regexp{
		regexp.MustCompile(`(?:etcd Version: *|"etcd-version": *"|"etcdserver": *")` + releaseNumber),
		regexp.MustCompile(`(?i)\betcd[ :-]+(?:server )?(?:version(?: is)?[ :]*)?` + "`?" + releaseNumber),
	}
	clientReleasePattern = regexp.MustCompile(`etcdctl version: *` + releaseNumber)
)

// assumeReleases returns the commands that choose the releases which a report names. They are tried on a
// run of their own, which tells whether a release is modelled.
func (s *Scenario) assumeReleases(trial *engine.Run) (setUp []*command) {
	assume := func(program, named, release string, index int) {
		sentence := fmt.Sprintf("%s %s is assumed, from line %d", program, release, index+1)
		if bug.Before(named, oldestSeries+".0") {
			release = oldestSeries
			sentence = fmt.Sprintf("%s %s, from line %d, is not modelled, so %s stands in for it", program, named, index+1, release)
		}
		text := fmt.Sprintf("sim use %s %s", program, release)
		if exchange, err := trial.Execute(text); err != nil || exchange.Status != 0 {
			sentence = fmt.Sprintf("%s %s, from line %d, is not modelled, so the default stands in for it", program, named, index+1)
		} else {
			setUp = append(setUp, &command{text: text, first: index, last: index, reported: &reported{written: text}})
		}
		s.report.assumed = append(s.report.assumed, sentence)
	}
	server, serverLine := s.findRelease(releasePatterns...)
	client, clientLine := s.findRelease(clientReleasePattern)
	if client == "" {
		client, clientLine = server, serverLine
	}
	if server == "" {
		server, serverLine = client, clientLine
	}
	if server != "" {
		assume("etcd", server, server, serverLine)
		assume("etcdctl", client, strings.Join(strings.Split(client, ".")[:2], "."), clientLine)
	}
	return setUp
}

func (s *Scenario) findRelease(patterns ...*regexp.Regexp) (release string, index int) {
	for _, pattern := range patterns {
		if place := pattern.FindStringSubmatchIndex(s.content); place != nil {
			return s.content[place[2]:place[3]], s.lineAt(place[2])
		}
	}
	return "", 0
}
