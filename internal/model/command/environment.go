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

// An environment is the variables, PATH and temporary folder that the program runs with. Whatever
// leads into the repository is taken out of them.
type environment struct {
	repository os.FileInfo // nil if there is none
	env        []string
	path       []string
	home, temp string
}

func newEnvironment(env []string, repository string) (environment, error) {
	var e environment
	e.repository, _ = os.Stat(repository)
	values := map[string]string{}
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		name = strings.ToUpper(name) // Windows writes Path
		values[name] = value
		// In a hook, git's variables point at the repository.
		mayLeadToRepository := strings.HasPrefix(name, "GIT_") || name == "PATH" || name == "OLDPWD"
		isForgeToken := slices.Contains(forge.TokenVariables(), name)
		if !mayLeadToRepository && !isForgeToken {
			e.env = append(e.env, pair)
		}
	}
	// The program gets the same PATH, since a script's first line looks up its interpreter there.
	e.path = slices.DeleteFunc(filepath.SplitList(values["PATH"]), func(folder string) bool {
		return !filepath.IsAbs(folder) || e.inRepository(folder)
	})
	e.env = append(e.env, "PATH="+strings.Join(e.path, string(filepath.ListSeparator)))

	e.home = cmp.Or(values["HOME"], values["USERPROFILE"])
	e.temp = cmp.Or(values["TMPDIR"], os.TempDir())
	if !filepath.IsAbs(e.temp) || e.inRepository(e.temp) {
		return e, fmt.Errorf("model.command runs in a temporary folder outside the repository, which %s is not; "+
			"set TMPDIR to the full path of another", e.temp)
	}
	return e, nil
}

// inRepository reports whether a path is in the repository, as written or once its links are followed.
func (e environment) inRepository(path string) bool {
	if e.repository == nil {
		return false
	}
	resolved, _ := filepath.EvalSymlinks(path) // "" if nothing is there
	return e.underRepository(filepath.Clean(path)) || e.underRepository(resolved)
}

// underRepository reports whether a path or a folder above it is the repository. It compares files and
// not names, because some file systems ignore case.
func (e environment) underRepository(path string) bool {
	for filepath.IsAbs(path) {
		info, err := os.Stat(path)
		if err == nil && os.SameFile(info, e.repository) {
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

// findProgram returns a program's file. A full path is the user's own choice, wherever it leads.
func (e environment) findProgram(program string) (string, error) {
	if rest, ok := strings.CutPrefix(program, "~/"); ok && e.home != "" {
		program = filepath.Join(e.home, rest)
	}
	if filepath.IsAbs(program) {
		return exec.LookPath(program)
	}
	if filepath.Base(program) != program {
		return "", fmt.Errorf("%s is a relative path, which could lead into the repository; give its full path", program)
	}
	for _, folder := range e.path {
		file, err := exec.LookPath(filepath.Join(folder, program))
		if err == nil && !e.inRepository(file) {
			return file, nil
		}
	}
	return "", fmt.Errorf("%s is not on the PATH outside the repository; install it, or give its full path", program)
}
