package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/index/syntax"
	"github.com/lensgate/lensgate/report"
)

func (c *cli) initCommand() *cobra.Command {
	var hook bool
	cmd := c.command(&cobra.Command{
		Use: "init", Short: "Write a commented .lensgate.yml, if there is none", Args: cobra.NoArgs,
	}, textOrJSON, func(ctx context.Context, w *app.Workspace, _ []string) error {
		files, text := map[string][]string{"written": {}, "kept": {}}, ""
		note := func(path string, written bool) {
			if written {
				files["written"] = append(files["written"], path)
				text += sentence("Wrote %s", path)
			} else {
				files["kept"] = append(files["kept"], path)
				text += sentence("%s exists, and was left alone", path)
			}
		}
		if hook {
			path, written, err := c.installHook(ctx, w)
			if err != nil {
				return err
			}
			note(path, written)
		}
		path := filepath.Join(w.Root(), ".lensgate.yaml")
		if _, err := os.Lstat(path); err != nil {
			path = filepath.Join(w.Root(), ".lensgate.yml")
		}
		err := create(path, config.Template, 0o666)
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		note(path, err == nil)
		return c.result(files, text+"Next: lensgate review --work\n")
	})
	cmd.Flags().BoolVar(&hook, "hook", false, "also install a pre-push hook that reviews what is new and asks the gate")
	return cmd
}

// create writes a new file, or returns [fs.ErrExist].
func create(path, content string, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func (c *cli) versionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs}
	return c.plainCommand(cmd, textOrJSON, func(context.Context, []string) error {
		text := sentence("lensgate %s", version())
		if !syntax.TreeSitter {
			text += "This build has no cgo, and so no symbol index for any language but Go.\n"
		}
		result := map[string]any{"version": version(), "schema_version": report.SchemaVersion, "tree_sitter": syntax.TreeSitter}
		return c.result(result, text)
	})
}
