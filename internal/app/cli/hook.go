package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/lensgate/lensgate/internal/app"
)

// hookScript takes the arguments of lensgate, and the quoted path of the program that wrote it.
const hookScript = `#!/bin/sh
# Written by lensgate init --hook. git push --no-verify goes around it.
command -v lensgate >/dev/null && exec lensgate %[1]s "$@"
installed=%[2]s
[ -x "$installed" ] && exec "$installed" %[1]s "$@"
echo "pre-push: lensgate is not on PATH, so the gate cannot be asked; install it, or remove $0" >&2
exit 2
`

const (
	hookArguments = "pre-push --review"
	// gateOnlyArguments are those of the hooks that earlier versions wrote.
	gateOnlyArguments = "pre-push"
)

var installedLine = regexp.MustCompile(`(?m)^installed=(.*)$`)

// installHook returns the hook's path. The only file that it replaces is an earlier version's hook that nobody has edited.
func (c *cli) installHook(ctx context.Context, w *app.Workspace) (path string, written bool, err error) {
	path, err = w.Repo.HookPath(ctx, "pre-push")
	if err != nil {
		return "", false, err
	}
	self, err := os.Executable()
	if err != nil {
		return "", false, err
	}
	quoted := "'" + strings.ReplaceAll(filepath.ToSlash(self), "'", `'\''`) + "'"
	script := fmt.Sprintf(hookScript, hookArguments, quoted)
	err = create(path, script, 0o777)
	if !errors.Is(err, fs.ErrExist) {
		return path, err == nil, err
	}
	data, _ := os.ReadFile(path) // One that cannot be read is someone else's.
	existing := string(data)
	installed := installedLine.FindStringSubmatch(existing)
	switch {
	case installed != nil && existing == fmt.Sprintf(hookScript, gateOnlyArguments, installed[1]):
		err = os.WriteFile(path, []byte(script), 0o777)
		return path, err == nil, err
	case strings.Contains(existing, "lensgate "+hookArguments):
		return path, false, nil
	case strings.Contains(existing, "lensgate "+gateOnlyArguments):
		c.tell("lensgate: %s only asks the gate; to have it review what is new, add --review after pre-push", path)
		return path, false, nil
	}
	return path, false, fmt.Errorf(`%s exists and was left alone; add this line to it, before anything that reads its input: `+
		`lensgate %s "$@" || exit`, path, hookArguments)
}
