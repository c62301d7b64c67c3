package release

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"raftarium/engine"
	"raftarium/engine/scenario"
)

// Separator joins an incident's name and a version, as in etcd-18089@3.5.9.
const Separator = "@"

var (
	commandLine    = regexp.MustCompile(`(?m)^\$ .*\n`)
	clusterCommand = regexp.MustCompile(`\bsim cluster (?:etcd|consul)(?: +[^;&|>\s]+)*`)
	versionFlag    = regexp.MustCompile(` --version[ =]\S+`)
	switchCommand  = regexp.MustCompile(`^sim bug on \S+$`)
	captionMark    = regexp.MustCompile(`(?m)^<!-- caption: .* -->$`)
)

// Story is an incident, moved onto a release.
type Story struct {
	// Path is NAME@VERSION.md. Source is a story like any other, which expects what the release prints.
	Path, Source string
	// Note says how the run differs from the story's own. The Source has it in its introduction.
	Note string
}

// Move starts an incident's clusters on a release that has its bug, with all the other bugs of that release. It
// plays the story, since the output may differ there, and since another bug may hide this one.
func Move(name, source, version string) (Story, error) {
	shown, found := BugOf(name, source)
	if !found {
		return Story{}, fmt.Errorf("%s shows no bug of a release, so it runs only as it is written", name)
	}
	release, err := Parse(version)
	if err != nil {
		return Story{}, err
	}
	if !slices.ContainsFunc(release.Bugs, func(b Bug) bool { return b.Name == shown.Name }) {
		return Story{}, fmt.Errorf("%s does not have the bug %s (%s)", release, shown.Name, shown.Versions())
	}
	m := move{name: name, release: release, bug: shown, source: onVersion(source, release.Version)}
	hiders := []string{""}
	for _, other := range release.Bugs {
		if other.Name != shown.Name {
			hiders = append(hiders, other.Name)
		}
	}
	for _, hider := range hiders {
		result, err := m.show(hider)
		if err != nil {
			return Story{}, err
		}
		if result != nil {
			return m.tell(result, hider)
		}
	}
	return Story{}, fmt.Errorf("%s has the bug %s, but the steps of %s do not show it there", release, shown.Name, name)
}

// move is an incident on its way to a release. Its source already starts the clusters there.
type move struct {
	name, source string
	release      Release
	bug          Bug
}

func (m move) path() string { return m.name + Separator + m.release.Version + ".md" }

// onVersion gives every cluster the version. The introduction no longer switches bugs on, so that any bug in the run
// is the release's own.
func onVersion(source, version string) string {
	source = commandLine.ReplaceAllStringFunc(source, func(line string) string {
		return clusterCommand.ReplaceAllStringFunc(line, func(command string) string {
			return versionFlag.ReplaceAllString(command, "") + " --version " + version
		})
	})
	introduction, steps := cutIntroduction(source)
	return commandLine.ReplaceAllStringFunc(introduction, func(line string) string {
		commands := strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "$ "), "\n"), "; ")
		commands = slices.DeleteFunc(commands, switchCommand.MatchString)
		if len(commands) == 0 {
			return ""
		}
		return "$ " + strings.Join(commands, "; ") + "\n"
	}) + steps
}

func cutIntroduction(source string) (introduction, steps string) {
	if at := strings.Index(source, "\n## "); at >= 0 {
		return source[:at], source[at:]
	}
	return source, ""
}

// switchOff puts a command before the story's first. It holds for the clusters that come after it.
func switchOff(source, name string) string {
	if name == "" {
		return source
	}
	return strings.Replace(source, "\n$ ", "\n$ sim bug off "+name+"\n$ ", 1)
}

// show plays the story with one other bug off, or none. It returns nil unless the story's bug breaks a check, which
// it does if that check finds less without it.
func (m move) show(hider string) (*scenario.Result, error) {
	source := switchOff(m.source, hider)
	result, with, err := m.play(source)
	if err != nil || len(with) == 0 {
		return nil, err
	}
	_, without, err := m.play(switchOff(source, m.bug.Name))
	if err != nil {
		return nil, err
	}
	for check, findings := range with {
		if findings > without[check] {
			return result, nil
		}
	}
	return nil, nil
}

// play also counts the findings of each check.
func (m move) play(source string) (*scenario.Result, map[string]int, error) {
	parsed, err := scenario.Parse(m.path(), []byte(source))
	if err != nil {
		return nil, nil, err
	}
	run := engine.New(engine.Options{})
	defer run.Close()
	result, err := parsed.Play(run)
	findings := map[string]int{}
	for _, finding := range run.Findings() {
		findings[finding.Check]++
	}
	return result, findings, err
}

// tell writes the story as it went, and says where its words may no longer hold.
func (m move) tell(result *scenario.Result, hider string) (Story, error) {
	source := string(result.Updated())
	parsed, err := scenario.Parse(m.path(), []byte(source))
	if err != nil {
		return Story{}, err
	}
	differs := map[int]bool{}
	for _, mismatch := range result.Mismatches() {
		differs[mismatch.Step] = true
	}
	introduction, rest := cutIntroduction(source)
	var steps strings.Builder
	for i, step := range parsed.Steps[1:] {
		heading := "\n## " + step.Title + "\n"
		before, after, _ := strings.Cut(rest, heading)
		steps.WriteString(before + heading)
		if differs[i+1] {
			fmt.Fprintf(&steps, "\n> On %s this step prints something else, so its words may not hold.\n", m.release)
		}
		rest = after
	}
	note := m.note(hider, len(differs) > 0)
	_, introduction, _ = strings.Cut(introduction, "\n")
	// The story's own caption may name its own release.
	caption := fmt.Sprintf("<!-- caption: This run is on %s. -->", m.release)
	introduction = captionMark.ReplaceAllLiteralString(introduction, caption)
	opening := fmt.Sprintf("# On %s: %s\n\n> %s The words are those of [the story’s own run](#%s).\n",
		m.release, parsed.Title, note, m.name)
	return Story{Path: m.path(), Source: opening + introduction + steps.String() + rest, Note: note}, nil
}

func (m move) note(hider string, differs bool) string {
	note := fmt.Sprintf("This run is on a model of %s, with the known bugs of that release.", m.release)
	if m.release.ModelledAs != "" {
		note += fmt.Sprintf(" Otherwise it behaves as %s.", m.release.ModelledAs)
	}
	if hider != "" {
		note += fmt.Sprintf(" The bug %s hides this one, and so is switched off here.", hider)
	}
	if len(m.bug.Since) == 0 {
		note += " This bug’s first release is not known, so it is assumed to be this old."
	}
	if differs {
		note += " Some output differs from the story’s."
	}
	return note
}
