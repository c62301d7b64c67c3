package console

import (
	"regexp"
	"strings"
)

// These patterns judge copied text by its words, so they also name programs that the shell lacks.
const (
	clusterPrograms = `etcdctl|etcdutl|consul|consul-replicate|consul-template|sim`
	otherPrograms   = `etcd|curl|jq|ssh|scp|sudo|systemctl|journalctl|docker|kubectl|kubeadm|crictl|apt|apt-get|yum|dnf|` +
		`echo|printf|cat|ls|rm|cp|mv|cd|mkdir|chmod|chown|tar|grep|awk|sed|wc|seq|ps|pkill|killall|iptables|printenv|env|unset|` +
		`tr|dd|base64|egrep|xargs|pgrep|openssl`
	// These are also English words, with which a comment can start.
	wordPrograms = `for|while|until|if|test|read|wait|kill|sleep|set|export|exit|time|timeout|sort|head|tail|cut|jobs|true|false`
	folder       = `(?:\S*[/\\])?`
	// operatorCommand is a general program, with an argument that turns it on a cluster.
	operatorCommand = `(?:ssh|scp|systemctl|journalctl|pkill|pgrep)\s.*\b(?:etcd|etcdctl|etcdutl|consul)\b|` +
		`curl\s(?s:.*)(?::\d?2379|:8500|/v3(?:alpha|beta)?/|/v1/kv/)`
	// clusterCommand is one of the clusters' programs with its first argument.
	clusterCommand = `(?:sudo +|\w+=\S* +)*` + folder + `(?:` + clusterPrograms + `)(?:\.exe)? +[\w-]+(?:[^:\w-]|$)`
)

var (
	commandPattern = regexp.MustCompile(`^(?:` +
		folder + `(?:` + clusterPrograms + `|` + otherPrograms + `)(?:\.exe)?(?:[\s;]|$)|` +
		`(?:` + wordPrograms + `)(?:\s+[\d.]+[a-z]{0,2}\s*$|\s*$|;|\s+[-+$%"'\[(]|\s.*(?:[$=|<>]|;\s*(?:do|then)\b)|\s+\S+\s+(?:` + clusterPrograms + `)\s)|` +
		`[A-Z_][A-Z\d_]*=|\w+="?(?:\$\(|\x60)|\.[/\\]\w)`)
	// clusterProgramPattern finds one of the clusters' programs wherever a command can begin.
	clusterProgramPattern = regexp.MustCompile(`(?:^|[;|&(!` + "`" + `]|[$#%>❯] |\b(?:do|then|else|if|while|until|sudo|time|timeout \S+|\w+=\S*) )[ \t]*` +
		folder + `(?:(?:etcd|` + clusterPrograms + `)(?:\.exe)?(?:\s|$)|` + operatorCommand + `)`)
	// anyPromptPattern is a short text that ends as prompts do, before one of the clusters' programs.
	anyPromptPattern = regexp.MustCompile(`^.{0,80}?(?:[$#%>❯➜»λ→]|\]:?) *` + clusterCommand)
	// labelPattern is one word, or a short text that ends in a symbol, before one of the clusters' programs.
	labelPattern = regexp.MustCompile(`^(?:\S+|.{0,80}?[\p{So}\p{Sm}\p{Co}›]) +` + clusterCommand)
)

// startsWithProgram reports whether what follows a prompt reads as a command.
func startsWithProgram(text string) bool {
	return commandPattern.MatchString(strings.TrimLeft(PlainSpaces(text), blanks))
}

// LooksLikeCommand reports whether a line with no prompt reads as a command, and not as a key, a
// value or a message such as "sim crash: no member is named m9".
func LooksLikeCommand(text string) bool {
	words := strings.Fields(text)
	return len(words) > 1 && words[1] != "|" && !strings.HasSuffix(words[1], ":") && startsWithProgram(text)
}

// RunsClusterProgram reports whether a line starts sim, etcd, etcdctl, consul or one of their kin, or turns
// a program such as systemctl or curl on a cluster.
func RunsClusterProgram(text string) bool {
	return clusterProgramPattern.MatchString(PlainSpaces(text)) || LooksPrompted(text) && clusterWordPattern.MatchString(text)
}

var clusterWordPattern = regexp.MustCompile(`\b(?:` + clusterPrograms + `)\b`)

// MayBeLabelled reports whether a line could be a command after a mark that is no usual prompt, such as a host's name.
func MayBeLabelled(text string) bool {
	return clusterWordPattern.MatchString(text) && !strings.HasPrefix(text, "Usage:") && labelPattern.MatchString(text)
}

// MayBePrompted reports whether a line could be a command after a prompt, even one that is not known here.
func MayBePrompted(text string) bool {
	text = strings.TrimLeft(PlainSpaces(text), blanks)
	if !strings.ContainsAny(text, promptEnds+"»λ→]") {
		return false
	}
	for _, style := range []int{plainStyle, namedStyle} {
		if command, found := cutStyle(style, text); found && strings.TrimSpace(command) != "" {
			return true
		}
	}
	return LooksPrompted(text) || anyPromptPattern.MatchString(text)
}

// unknownPromptPattern is anyPromptPattern, with the command as its group.
var unknownPromptPattern = regexp.MustCompile(`^.{0,80}?(?:[$#%>❯➜»λ→]|\]:?) *(` + clusterCommand + `.*)`)

// CutUnknownPrompt strips whatever ends as a prompt does from before one of the clusters' programs.
func CutUnknownPrompt(text string) (command string, found bool) {
	if !clusterWordPattern.MatchString(text) {
		return text, false
	}
	match := unknownPromptPattern.FindStringSubmatch(text)
	if match == nil {
		return text, false
	}
	return match[1], true
}

// CutKnownPrompt strips "$ ", or any other known prompt from before a program.
func CutKnownPrompt(text string) (command string, found bool) {
	reader := SessionReader{Prompt: Prompt{Root: true}}
	return reader.CutAny(text)
}
