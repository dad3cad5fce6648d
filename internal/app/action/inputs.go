package action

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/github"
	"github.com/lensgate/lensgate/internal/forge/hosted"
)

// input returns one of action.yml's inputs, which reach us as variables.
func input(env app.Env, name string) string {
	return env.Get("INPUT_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_")))
}

// withInputs lets inputs set the variables that the rest of lensgate reads.
func withInputs(env app.Env) app.Env {
	for name, variable := range map[string]string{
		"openai-api-key": "OPENAI_API_KEY", "openai-base-url": "OPENAI_BASE_URL", "model": "LENSGATE_MODEL",
		"anthropic-api-key": "ANTHROPIC_API_KEY", "anthropic-base-url": "ANTHROPIC_BASE_URL",
		"api": "LENSGATE_API", "headers": "LENSGATE_HEADERS",
		"store": "LENSGATE_STORE", "github-token": "GITHUB_TOKEN",
	} {
		value := input(env, name)
		if value != "" {
			env = append(env, variable+"="+value)
		}
	}
	return env
}

// fileList reads names that are on lines of their own, or have commas between them.
func fileList(value string) (names []string) {
	for name := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == '\n' || r == ',' }) {
		if strings.TrimSpace(name) != "" {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names
}

// parseInput reads an input into its place, if it is set.
func parseInput[T any](env app.Env, name string, into *T, parse func(string) (T, error)) (err error) {
	value := input(env, name)
	if value == "" {
		return nil
	}
	*into, err = parse(value)
	if err != nil {
		return fmt.Errorf("input %s: %w", name, err)
	}
	return nil
}

func (j *job) isBuildOnly() (bool, error) {
	var buildOnly bool
	err := parseInput(j.env, "build-only", &buildOnly, config.Flag)
	return buildOnly, err
}

// choosePull points a run that was started by hand at the pull request that its input names.
func (j *job) choosePull(event *forge.Event) error {
	if event.Kind != forge.Requested {
		return nil
	}
	return parseInput(j.env, "pull-request", &event.Number, func(s string) (int, error) {
		n, err := strconv.Atoi(strings.TrimPrefix(s, "#"))
		if err == nil && n > 0 {
			return n, nil
		}
		return 0, fmt.Errorf("%q is not the number of a pull request", s)
	})
}

func (j *job) newHost() (*hosted.Host, error) {
	env := j.env
	h := &hosted.Host{Env: env, Log: j.progress, CheckName: cmp.Or(input(env, "check-name"), "lensgate")}
	return h, errors.Join(
		parseInput(env, "comments", &h.Comments, config.Flag),
		parseInput(env, "describe", &h.Describe, config.Flag),
		parseInput(env, "approve", &h.Approve, config.Flag),
		parseInput(env, "max-spend", &h.Choices.MaxSpend, config.Dollars),
		parseInput(env, "execution", &h.Choices.Execution, func(s string) (string, error) {
			return config.OneOf("execution", s, config.Executions)
		}),
		parseInput(env, "overrides", &h.Overrides, config.OverrideRules),
		parseInput(env, "gate", &h.GateOff, func(s string) (bool, error) {
			word, err := config.OneOf("gate", s, []string{"auto", "never"})
			return word == "never", err
		}),
		parseInput(env, "shared-config", &h.Shared, func(s string) (hosted.SharedConfig, error) {
			token := cmp.Or(input(env, "shared-config-token"), env.Get("GITHUB_TOKEN"))
			return hosted.Shared(s, func(repository string) (*github.Client, error) {
				return github.New(env.Get("GITHUB_API_URL"), token, repository)
			})
		}),
	)
}
