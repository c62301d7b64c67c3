package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|unlicense)([-.].*)?$`)
	noticeName  = regexp.MustCompile(`(?i)^(notice|patents)(\.(md|txt))?$`)
)

// dependencies maps a name and version to the folder that holds the licence.
type dependencies map[string]string

func printNotices(out io.Writer, npmFolders io.Reader, platforms []string) error {
	browser, program := dependencies{}, dependencies{}
	if err := browser.addNPM(npmFolders); err != nil {
		return err
	}
	for _, command := range []string{"./wasm", "./wasm/logs"} {
		if err := browser.addGo(command, "js/wasm"); err != nil {
			return err
		}
	}
	for _, platform := range platforms {
		if err := program.addGo("./server/cmd/raftarium", platform); err != nil {
			return err
		}
	}
	toolchain, err := goLines(nil, "env", "GOVERSION", "GOROOT")
	if err != nil {
		return err
	}
	browser["The Go runtime and standard library "+toolchain[0]] = goLicenceFolder(toolchain[1])
	maps.DeleteFunc(program, func(name, _ string) bool { return browser[name] != "" })

	first, err := browser.describe("in the page or the player, and so in the raftarium program")
	if err != nil {
		return err
	}
	second, err := program.describe("only in the raftarium program")
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(out, "Raftarium is under the Apache License 2.0. It includes the software below.\n", first, second)
	return err
}

// goLicenceFolder allows for packagers of Go, who move the licence out of its root.
func goLicenceFolder(root string) string {
	for _, dir := range []string{root, filepath.Dir(root)} {
		if _, err := os.Stat(filepath.Join(dir, "LICENSE")); err == nil {
			return dir
		}
	}
	// The Go project's vendored modules carry the same text.
	return filepath.Join(root, "src", "vendor", "golang.org", "x", "net")
}

func (d dependencies) addGo(pkg, platform string) error {
	system, processor, _ := strings.Cut(platform, "/")
	lines, err := goLines([]string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + processor},
		"list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}", pkg)
	for _, line := range lines {
		name, dir, _ := strings.Cut(line, "\t")
		d[name] = dir
	}
	return err
}

func (d dependencies) addNPM(folders io.Reader) error {
	list, err := io.ReadAll(folders)
	if err != nil {
		return err
	}
	for _, dir := range splitLines(list) {
		var manifest struct{ Name, Version string }
		content, err := os.ReadFile(filepath.Clean(filepath.Join(dir, "package.json")))
		if err == nil {
			err = json.Unmarshal(content, &manifest)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		d[manifest.Name+" "+manifest.Version] = dir
	}
	return nil
}

func (d dependencies) describe(where string) (string, error) {
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(d)) {
		files, err := os.ReadDir(d[name])
		if err != nil {
			return "", fmt.Errorf("the licence of %s: %w", name, err)
		}
		text = fmt.Appendf(text, "\n%[1]s\n%[2]s\n(%[3]s)\n%[1]s\n", strings.Repeat("=", 78), name, where)
		licensed := false
		for _, file := range files {
			licence := licenceName.MatchString(file.Name())
			if file.IsDir() || !licence && !noticeName.MatchString(file.Name()) {
				continue
			}
			content, err := os.ReadFile(filepath.Clean(filepath.Join(d[name], file.Name())))
			if err != nil {
				return "", err
			}
			licensed = licensed || licence
			text = fmt.Appendf(text, "\n%s\n", content)
		}
		if !licensed {
			return "", fmt.Errorf("%s has no licence file in %s", name, d[name])
		}
	}
	return string(text), nil
}

func goLines(env []string, args ...string) ([]string, error) {
	cmd := exec.Command("go", args...) //nolint:gosec // The arguments are the Makefile's.
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w", args[0], err)
	}
	return splitLines(output), nil
}

func splitLines(text []byte) []string {
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
}
