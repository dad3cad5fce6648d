package app

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/app/process"
)

// dispute is the line by which a fixer objects to a finding; see render.Brief.
var dispute = regexp.MustCompile("^[\\s*`>-]*DISPUTE\\s+([0-9a-f]{8})[*`]*\\s*[:-]?[*`]*\\s*(\\S.*)")

// CommandFixer runs a command line in dir, with the brief on its standard input
// and never in its arguments. Each line that it prints is passed to show.
func CommandFixer(command, dir string, env Env, show func(line string)) Fixer {
	return func(ctx context.Context, brief string) (map[string]string, error) {
		cmd := process.Shell(ctx, command)
		output, input := io.Pipe()
		cmd.Dir, cmd.Env = dir, env
		cmd.Stdin = strings.NewReader(brief)
		cmd.Stdout, cmd.Stderr = input, input
		cmd.WaitDelay = 2 * time.Second // for a helper that it leaves running with our pipe open
		ended := make(chan error, 1)
		go func() {
			ended <- cmd.Run()
			_ = input.Close()
		}()

		disputes := map[string]string{}
		lines := bufio.NewReaderSize(output, 16<<10)
		for {
			line, _, err := lines.ReadLine() // a longer line comes in pieces
			if err != nil {
				break
			}
			show(string(line))
			if m := dispute.FindSubmatch(line); m != nil {
				disputes[string(m[1])] = strings.ToValidUTF8(string(m[2]), "")
			}
		}
		err := <-ended
		switch {
		case ctx.Err() != nil:
			return disputes, context.Cause(ctx)
		case err != nil && (cmd.ProcessState == nil || !cmd.ProcessState.Success()):
			return disputes, fmt.Errorf("the fix command (review.fix_command) failed: %w", err)
		}
		return disputes, nil
	}
}

// snapshotWork returns "" if no snapshot can be taken. Pages then say that the edits were not recorded.
func (e *Engine) snapshotWork(ctx context.Context) string {
	if e.SnapshotWork == nil {
		return ""
	}
	tree, err := e.SnapshotWork(ctx)
	if err != nil {
		return ""
	}
	return tree
}
