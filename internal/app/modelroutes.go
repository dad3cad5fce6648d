package app

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/model"
	"github.com/lensgate/lensgate/internal/model/catalogue"
	"github.com/lensgate/lensgate/internal/model/command"
	"github.com/lensgate/lensgate/pipeline"
)

// A route is how one model is reached, with the environment applied.
type route struct {
	config.Connection
	key            string
	addressSetting string // names what set the address, or could
}

func (r route) reachable() bool {
	return r.key != "" || r.BaseURL != "" || r.API == model.Bedrock || r.API == model.Command
}

// A router decides where each model is. Only the environment and the user's own
// config give it addresses, keys, headers and commands; a name picks among them.
type router struct {
	env    Env
	models map[string]config.NamedModel
	// main serves every model that has no connection of its own.
	main route
	// claude, if set, serves those whose names start with "claude-".
	claude *route
}

func (e *Engine) router() (*router, error) {
	r := &router{env: e.Env, models: e.Config.Models}
	own := e.Config.Model.Connection
	if own.API == "" && own.HasCommand() {
		own.API = model.Command
	}
	if value := e.Env.Get("LENSGATE_API"); value != "" {
		api, err := config.OneOf("API", value, config.APIs())
		if err != nil {
			return nil, fmt.Errorf("LENSGATE_API: %w", err)
		}
		changed := r.withAPI(own, api)
		losesAddress := own.BaseURL != "" && r.fromEnvironment(changed).BaseURL == ""
		if losesAddress && api != model.Bedrock && api != model.Command {
			return nil, fmt.Errorf("LENSGATE_API is %s, but model.base_url is for another API, "+
				"so the code would go to the provider itself; set %s too, or set model.api instead",
				api, config.ProviderOf(api).AddressEnv)
		}
		own = changed
	}
	headers, err := config.ParseHeaders(e.Env.Get("LENSGATE_HEADERS"))
	if err != nil {
		return nil, fmt.Errorf("LENSGATE_HEADERS: %w", err)
	}
	own.Headers = mergeHeaders(own.Headers, headers)

	r.main = r.fromEnvironment(own)
	if own.API == "" && own.BaseURL == "" {
		r.claude = r.claudeRoute()
	}
	return r, nil
}

// withAPI changes a connection's API, and drops what belongs to another provider.
func (r *router) withAPI(c config.Connection, api string) config.Connection {
	if config.ProviderOf(api) == config.ProviderOf(c.API) {
		c.API = api
		return c
	}
	changed := config.Connection{API: api, CommandLine: c.CommandLine, CommandArgs: c.CommandArgs}
	// If the default API cannot be reached, the headers must be meant for the new one.
	if c.API == "" && !r.fromEnvironment(c).reachable() {
		changed.Headers = c.Headers
	}
	return changed
}

func (r *router) fromEnvironment(c config.Connection) route {
	c.API = cmp.Or(c.API, model.Chat)
	if c.API == model.Command {
		return route{Connection: config.Connection{API: c.API, CommandLine: c.CommandLine, CommandArgs: c.CommandArgs}}
	}
	variables := config.ProviderOf(c.API)
	c.KeyEnv = cmp.Or(c.KeyEnv, variables.KeyEnv)
	c.BaseURL = cmp.Or(r.env.Get(variables.AddressEnv), c.BaseURL)
	return route{Connection: c, key: r.env.Get(c.KeyEnv), addressSetting: variables.AddressEnv + " or model.base_url"}
}

// claudeRoute returns the way to Anthropic for when no API is named, or nil if
// Claude's models are better sent to the main server.
func (r *router) claudeRoute() *route {
	direct := r.fromEnvironment(config.Connection{API: model.Anthropic})
	// A compatible server may be a gateway that serves Claude too, or the only place that code may go.
	onlyAnthropicIsComplete := r.main.key == "" && direct.key != "" && direct.BaseURL != ""
	if r.main.BaseURL != "" && !onlyAnthropicIsComplete {
		return nil
	}
	// If the main server cannot be reached, the headers can only be meant for Anthropic.
	if !r.main.reachable() {
		direct.Headers = r.main.Headers
	}
	return &direct
}

func (r *router) route(name string) route {
	own := r.models[name].Connection
	if own.API == "" && own.HasCommand() {
		own.API = model.Command
	}
	if own.BaseURL != "" && own.API != model.Command {
		// A server of its own gets no key and no header but those that its entry names.
		own.API = cmp.Or(own.API, model.Chat)
		return route{Connection: own, key: r.env.Get(own.KeyEnv), addressSetting: "models." + name + ".base_url"}
	}

	shared := r.main
	if r.claude != nil && strings.HasPrefix(strings.ToLower(name), "claude-") {
		shared = *r.claude
	}
	switch {
	case own.API == "":
	case own.HasCommand() || config.ProviderOf(own.API) != config.ProviderOf(shared.API):
		return r.fromEnvironment(own)
	default:
		shared.API = own.API
	}
	if own.KeyEnv != "" {
		shared.KeyEnv = own.KeyEnv
		shared.key = r.env.Get(own.KeyEnv)
	}
	shared.Headers = mergeHeaders(shared.Headers, own.Headers)
	return shared
}

func mergeHeaders(first, second config.Headers) config.Headers {
	merged := config.Headers{}
	maps.Copy(merged, first)
	maps.Copy(merged, second)
	return merged
}

// candidates returns the routes that a model may take without an entry of its own.
func (r *router) candidates() []route {
	if r.claude == nil {
		return []route{r.main}
	}
	return []route{r.main, *r.claude}
}

// defaultName returns the model to use when none is named, or "" if there is no key for one.
func (r *router) defaultName(dry bool) string {
	switch {
	case r.main.API == model.Command:
		return commandName(r.main.Connection)
	case r.main.API == model.Bedrock:
		return ""
	case r.main.key == "" && r.claude != nil && r.claude.key != "":
		return catalogue.DefaultAnthropic
	case r.main.key == "" && !dry:
		return ""
	case r.main.API == model.Anthropic:
		return catalogue.DefaultAnthropic
	}
	return catalogue.DefaultOpenAI
}

const commandPrefix = "command:"

// commandName names a command in reports by its program. The rest may hold a credential.
func commandName(c config.Connection) string {
	words := c.CommandArgs
	if c.CommandLine != "" {
		words = strings.Fields(c.CommandLine)
	}
	if len(words) == 0 || strings.Contains(words[0], "=") {
		return commandPrefix + "shell"
	}
	return commandPrefix + filepath.Base(strings.Trim(words[0], `"'`))
}

// choose completes a described model with its route and, unless the run is dry, its client.
func (e *Engine) choose(r route, choice ModelChoice, dry bool) (ModelChoice, error) {
	choice.API = r.API
	choice.local = r.API == model.Command || model.IsLocal(r.BaseURL)
	if r.API != model.Bedrock || r.key != "" { // Bedrock usually signs its requests, and then needs no key.
		choice.KeyEnv = r.KeyEnv
	}
	if dry {
		return choice, nil
	}
	if !r.reachable() {
		return choice, fmt.Errorf("the model %s needs a key: set %s, or %s for a server without one; "+
			"--model none runs the built-in rules alone", choice.Info.Name, r.KeyEnv, config.ProviderOf(r.API).AddressEnv)
	}
	var err error
	choice.Client, err = e.connect(r, choice.Info)
	return choice, err
}

func (e *Engine) connect(r route, info pipeline.ModelInfo) (pipeline.Model, error) {
	id := cmp.Or(e.Config.Models[info.Name].ID, info.Name)
	var secrets []string
	// Bedrock's requests carry some of these, and a command is given some.
	others := []string{"AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "GH_TOKEN"}
	for _, name := range append(e.Config.SecretVariables(), others...) {
		secrets = append(secrets, e.Env.Get(name))
	}
	if r.API == model.Command {
		if strings.HasPrefix(id, commandPrefix) {
			id = "" // the user named no model
		}
		return command.New(command.Options{
			Line: r.CommandLine, Args: r.CommandArgs, Env: e.Env, Repository: e.Root,
			Model: id, Effort: info.Effort, Limit: e.Config.Model.Silence, Secrets: secrets,
		})
	}

	headers, err := r.Headers.Expand(e.Env.Get)
	if err != nil {
		return nil, err
	}
	keySetting := cmp.Or(r.KeyEnv, "models."+info.Name+".api_key_env")
	if r.API == model.Bedrock && r.key == "" {
		keySetting = "the AWS identity"
	}
	return model.New(model.Options{
		API: r.API, ID: id, Effort: info.Effort, Traits: catalogue.Describe(e.catalogueName(info.Name)),
		BaseURL: r.BaseURL, Key: r.key, Headers: headers, Secrets: secrets, Silence: e.Config.Model.Silence,
		KeySetting: keySetting, AddressSetting: r.addressSetting, Getenv: e.Env.Get,
	})
}
