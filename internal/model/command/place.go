package command

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/forge"
)

// A place is the surroundings of a program, with every way into the repository taken out.
type place struct {
	repository os.FileInfo // nil if there is none
	env        []string
	path       []string
	home, temp string
}

func newPlace(env []string, repository string) (place, error) {
	var p place
	p.repository, _ = os.Stat(repository)
	values := map[string]string{}
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		name = strings.ToUpper(name) // Windows writes Path
		values[name] = value
		// In a hook, git's variables point at the repository.
		withheld := strings.HasPrefix(name, "GIT_") || name == "PATH" || name == "OLDPWD" || slices.Contains(forge.TokenVariables(), name)
		if !withheld {
			p.env = append(p.env, pair)
		}
	}
	// The program gets the same PATH, since a script's first line looks up its interpreter there.
	p.path = slices.DeleteFunc(filepath.SplitList(values["PATH"]), func(folder string) bool {
		return !filepath.IsAbs(folder) || p.inRepository(folder)
	})
	p.env = append(p.env, "PATH="+strings.Join(p.path, string(filepath.ListSeparator)))

	p.home = cmp.Or(values["HOME"], values["USERPROFILE"])
	p.temp = cmp.Or(values["TMPDIR"], os.TempDir())
	if !filepath.IsAbs(p.temp) || p.inRepository(p.temp) {
		return p, fmt.Errorf("model.command runs in a temporary folder outside the repository, which %s is not; "+
			"set TMPDIR to the full path of another", p.temp)
	}
	return p, nil
}

// inRepository reports whether a path is in the repository, as written or once its links are followed.
func (p place) inRepository(path string) bool {
	if p.repository == nil {
		return false
	}
	resolved, _ := filepath.EvalSymlinks(path) // "" if nothing is there
	return p.underRepository(filepath.Clean(path)) || p.underRepository(resolved)
}

// underRepository compares files and not names, which some file systems take in any case.
func (p place) underRepository(path string) bool {
	for filepath.IsAbs(path) {
		info, err := os.Stat(path)
		if err == nil && os.SameFile(info, p.repository) {
			return true
		}
		parent := filepath.Dir(path)
		if parent == path {
			break
		}
		path = parent
	}
	return false
}

// find returns a program's file. A full path is the user's own choice, wherever it leads.
func (p place) find(program string) (string, error) {
	if rest, ok := strings.CutPrefix(program, "~/"); ok && p.home != "" {
		program = filepath.Join(p.home, rest)
	}
	if filepath.IsAbs(program) {
		return exec.LookPath(program)
	}
	if filepath.Base(program) != program {
		return "", fmt.Errorf("%s is a relative path, which could lead into the repository; give its full path", program)
	}
	for _, folder := range p.path {
		file, err := exec.LookPath(filepath.Join(folder, program))
		if err == nil && !p.inRepository(file) {
			return file, nil
		}
	}
	return "", fmt.Errorf("%s is not on the PATH outside the repository; install it, or give its full path", program)
}
