//go:build unix

package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/pipeline"
)

func run(ctx context.Context, t *testing.T, o Options) (pipeline.Response, error) {
	o.Env = append(o.Env, "PATH="+os.Getenv("PATH"))
	o.Limit = cmp.Or(o.Limit, time.Hour)
	client, err := New(o)
	if err != nil {
		t.Error(err)
		return pipeline.Response{}, err
	}
	// More than a pipe holds, for a program that does not read it.
	prompt := pipeline.Message{Role: "user", Content: strings.Repeat("code\n", 100_000)}
	return client.Complete(ctx, pipeline.Call{Lens: "tests", AnswerTokens: 100, Messages: []pipeline.Message{prompt}})
}

func TestAProgramRunsInAnEmptyFolderThatIsThenRemoved(t *testing.T) {
	temp := t.TempDir()
	r, err := run(t.Context(), t, Options{
		Line:  `echo "$PWD" && ls -A && echo "$LENSGATE_CALL $LENSGATE_MODEL $OWN [$GIT_DIR$GITHUB_TOKEN$GITLAB_TOKEN]" && : >left`,
		Env:   []string{"TMPDIR=" + temp, "OWN=kept", "GIT_DIR=/repository/.git", "GITHUB_TOKEN=token", "GITLAB_TOKEN=token"},
		Model: "opus",
	})
	folder, rest, _ := strings.Cut(r.Text, "\n")
	assert.Equal(t, "error", err, nil)
	assert.Equal(t, "parent", filepath.Dir(folder), temp)
	assert.Equal(t, "files and variables", rest, "tests opus kept []\n")
	left, _ := os.ReadDir(temp)
	assert.Equal(t, "folders left", len(left), 0)
}

func TestOutputIsBounded(t *testing.T) {
	r, err := run(t.Context(), t, Options{Args: []string{"yes"}})
	assert.Equal(t, "bytes, cut off and error", fmt.Sprint(len(r.Text), r.CutOff, err), "1600 true <nil>")
}

func TestAFailureIsNeverAReply(t *testing.T) {
	r, err := run(t.Context(), t, Options{
		Line:    `echo '{}'; yes | head -c 1000000 >&2; echo "log in, not-for-logs" >&2; exit 1`,
		Secrets: []string{"not-for-logs"},
	})
	assert.Equal(t, "text", r.Text, "")
	assert.Contains(t, fmt.Sprint(err), "exit status 1", "log in, [key])")
	assert.Equal(t, "short", len(err.Error()) < 400, true)
}

func TestTheTimeLimitEndsAProgram(t *testing.T) {
	_, err := run(t.Context(), t, Options{Line: "trap '' TERM; sleep 3600", Limit: time.Millisecond})
	var failed *pipeline.CallError
	if !errors.As(err, &failed) || !failed.Silent || !strings.Contains(failed.Message, "model.silence_timeout") {
		t.Errorf("got %v", err)
	}
}

func TestNothingThatAProgramStartedOutlivesTheCall(t *testing.T) {
	for name, ending := range map[string]string{"when it is stopped": "wait", "when it ends": "exit"} {
		t.Run(name, func(t *testing.T) {
			// The helper holds this pipe open for as long as it lives.
			pipe := filepath.Join(t.TempDir(), "pipe")
			if err := syscall.Mkfifo(pipe, 0o600); err != nil {
				t.Fatal(err)
			}
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			var running sync.WaitGroup
			defer running.Wait()
			running.Go(func() {
				line := "trap '' TERM; exec 3>" + pipe + "; sleep 3600 >/dev/null 2>&1 & echo started >&3; " + ending
				_, _ = run(ctx, t, Options{Line: line})
			})
			reader, err := os.Open(pipe)
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = reader.Close() }()
			var word string
			_, _ = fmt.Fscanln(reader, &word)
			assert.Equal(t, "the helper", word, "started")
			if ending == "wait" {
				stop()
			}
			_, err = io.ReadAll(reader)
			assert.Equal(t, "the pipe closes", err, nil)
		})
	}
}
