// Package command asks a program of the user's for each answer, so that a
// command-line model can review. The prompt goes to its standard input, and its
// standard output is the reply.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/app/process"
	"github.com/lensgate/lensgate/internal/model/wire"
	"github.com/lensgate/lensgate/pipeline"
)

// Options say what to run, and in what environment.
type Options struct {
	// Line is a command line for the shell. Without one, Args are the program and its arguments.
	Line string
	Args []string
	Env  []string
	// Repository is the work tree under review, from which nothing is run. It may be "".
	Repository string
	// Model and Effort are passed on to the program, and may be "".
	Model, Effort string
	Limit         time.Duration // on the time of one call
	Secrets       []string      // kept out of errors
}

// A Client is a [pipeline.Model].
type Client struct {
	options     Options
	environment environment
	program     string // the file that Args[0] names
}

// New finds the program, and returns a client that runs it.
func New(o Options) (*Client, error) {
	environment, err := newEnvironment(o.Env, o.Repository)
	if err != nil {
		return nil, err
	}
	c := &Client{options: o, environment: environment}
	switch {
	case o.Line != "":
		return c, nil
	case len(o.Args) == 0:
		return nil, errors.New("model.api is command, so your own config needs model.command, as in [llm, --no-log]")
	}
	c.program, err = environment.findProgram(o.Args[0])
	if err != nil {
		return nil, fmt.Errorf("model.command: %w", err)
	}
	return c, nil
}

var (
	errTooSlow = errors.New("the time limit passed")
	errTooLong = errors.New("the output passed its limit")
)

// Complete runs the program once, in an empty folder of its own.
func (c *Client) Complete(ctx context.Context, call pipeline.Call) (pipeline.Response, error) {
	folder, err := os.MkdirTemp(c.environment.temp, "lensgate-model-")
	if err != nil {
		return pipeline.Response{}, cannotRun(err.Error())
	}
	defer func() { _ = os.RemoveAll(folder) }()

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(c.options.Limit, func() { cancel(errTooSlow) })
	defer timer.Stop()

	reply := &headWriter{limit: call.AnswerTokens * wire.BytesPerToken, onFull: func() { cancel(errTooLong) }}
	stderr := &tailWriter{}
	cmd := c.command(ctx, folder, call.Lens)
	cmd.Stdin = strings.NewReader(transcript(call))
	cmd.Stdout = reply
	cmd.Stderr = stderr
	err = cmd.Start()
	switch {
	case err != nil && ctx.Err() != nil:
		return pipeline.Response{}, c.stopError(ctx)
	case err != nil:
		return pipeline.Response{}, cannotRun(err.Error())
	}
	_ = cmd.Wait()    // ProcessState, read below, says how it ended
	_ = endGroup(cmd) // this ends whatever the program left running

	response := pipeline.Response{Text: strings.ToValidUTF8(string(reply.text), "\uFFFD")}
	switch {
	case reply.full:
		response.CutOff = true
		response.Problem = wire.CutOffProblem
		return response, nil
	case cmd.ProcessState.Success():
		return response, nil
	case ctx.Err() != nil:
		return pipeline.Response{}, c.stopError(ctx)
	}
	return pipeline.Response{}, c.exitError(cmd.ProcessState, string(stderr.text), response.Text)
}

func (c *Client) command(ctx context.Context, folder, lens string) *exec.Cmd {
	var cmd *exec.Cmd
	if c.options.Line != "" {
		cmd = process.Shell(ctx, c.options.Line)
	} else {
		cmd = exec.CommandContext(ctx, c.program, c.options.Args[1:]...)
		process.Detach(cmd)
	}
	cmd.Dir = folder
	cmd.Env = slices.Concat(c.environment.env, []string{
		"PWD=" + folder, "LENSGATE_CALL=" + lens,
		"LENSGATE_MODEL=" + c.options.Model, "LENSGATE_EFFORT=" + c.options.Effort,
	})
	cmd.Cancel = func() error { return endGroup(cmd) }
	cmd.WaitDelay = 2 * time.Second // a child process may outlive the program and keep our pipe open
	return cmd
}

// stopError returns the error for a call whose context has ended.
func (c *Client) stopError(ctx context.Context) error {
	cause := context.Cause(ctx)
	if !errors.Is(cause, errTooSlow) {
		return cause
	}
	message := fmt.Sprintf("model.command did not finish in %s (model.silence_timeout)", c.options.Limit)
	return &pipeline.CallError{Message: message, Retry: true, Silent: true}
}

func (c *Client) exitError(state *os.ProcessState, stderr, stdout string) error {
	// Some programs explain a failure on their standard output.
	output := cmp.Or(strings.TrimSpace(stderr), stdout)
	text := []rune(strings.Join(strings.Fields(wire.Redact(output, c.options.Secrets)), " "))
	const longest = 300
	message := state.String()
	if len(text) > 0 {
		message += " (it says: " + string(text[max(len(text)-longest, 0):]) + ")"
	}
	const notExecutable, notFound = 126, 127 // as a shell reports them
	if code := state.ExitCode(); code == notExecutable || code == notFound {
		return cannotRun(message + "; name a program on the PATH, or give its full path")
	}
	return &pipeline.CallError{Message: "model.command failed: " + message}
}

func cannotRun(why string) error {
	return &pipeline.CallError{Message: "model.command cannot be run: " + why, Fatal: true, Free: true}
}
