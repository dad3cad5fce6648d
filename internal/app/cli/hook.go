package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/lensgate/lensgate/internal/app"
)

const (
	hookMark   = "# Written by lensgate init --hook."
	hookScript = `#!/bin/sh
` + hookMark + ` git push --no-verify goes around it.
command -v lensgate >/dev/null && exec lensgate pre-push "$@"
installed=%s
[ -x "$installed" ] && exec "$installed" pre-push "$@"
echo "pre-push: lensgate is not on PATH, so the gate cannot be asked; install it, or remove $0" >&2
exit 2
`
)

// installHook returns the hook's path. It never replaces a file.
func installHook(ctx context.Context, w *app.Workspace) (path string, written bool, err error) {
	if path, err = w.Repo.HookPath(ctx, "pre-push"); err != nil {
		return "", false, err
	}
	self, err := os.Executable()
	if err != nil {
		return "", false, err
	}
	quoted := "'" + strings.ReplaceAll(filepath.ToSlash(self), "'", `'\''`) + "'"
	err = create(path, fmt.Sprintf(hookScript, quoted), 0o777)
	if !errors.Is(err, fs.ErrExist) {
		return path, err == nil, err
	}
	if existing, _ := os.ReadFile(path); strings.Contains(string(existing), "lensgate pre-push") {
		return path, false, nil
	}
	return path, false, fmt.Errorf(`%s exists and was left alone; add this line to it, before anything that reads its input: lensgate pre-push "$@" || exit`, path)
}
