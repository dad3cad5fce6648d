// Package model connects to a model. Each API has a package below this one, wire
// has what they share, and catalogue knows the models' windows and prices.
package model

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/lensgate/lensgate/internal/model/anthropic"
	"github.com/lensgate/lensgate/internal/model/catalogue"
	"github.com/lensgate/lensgate/internal/model/chat"
	"github.com/lensgate/lensgate/internal/model/responses"
	"github.com/lensgate/lensgate/internal/model/wire"
	"github.com/lensgate/lensgate/pipeline"
)

// The values of model.api.
const (
	Chat      = "chat"
	Responses = "responses"
	Anthropic = "anthropic"
	Bedrock   = "bedrock"
	Command   = "command"
)

// Options say which model to call over HTTP, and where.
type Options struct {
	API string
	// ID is the server's name for the model. Traits say what requests it takes.
	ID, Effort string
	Traits     catalogue.Traits

	BaseURL string // "" for the provider's own
	Key     string
	Headers http.Header
	// Secrets are kept out of errors, as the key and the headers' values are.
	Secrets []string
	// Silence is how long a call may go without a byte from the server.
	Silence time.Duration
	// KeySetting and AddressSetting name what a user changes to correct the key and the address.
	KeySetting, AddressSetting string
	// Getenv gives Bedrock its AWS settings.
	Getenv func(string) string
}

// New checks the options and returns a client. It makes no request.
func New(o Options) (pipeline.Model, error) {
	model := wire.Model{ID: o.ID, Effort: o.Effort, Traits: o.Traits}
	var api wire.API = chat.API{Model: model}
	address := "https://api.openai.com/v1"
	switch o.API {
	case Responses:
		api = responses.API{Model: model}
	case Anthropic:
		api = anthropic.API{Model: model}
		address = "https://api.anthropic.com"
	case Bedrock:
		// This reads only variables and files. Credentials are fetched by the first call.
		account, err := anthropic.NewBedrock(context.Background(), o.Key, o.Getenv)
		if err != nil {
			return nil, err
		}
		api = anthropic.API{Model: model, Bedrock: account}
		address = account.Address()
	}
	base, err := parseAddress(o.API, cmp.Or(o.BaseURL, address))
	if err != nil {
		return nil, fmt.Errorf("the model's address (%s) %w", o.AddressSetting, err)
	}
	server := wire.Server{
		Base: base, Key: o.Key, Headers: o.Headers, Secrets: o.Secrets, Silence: o.Silence,
		KeySetting: o.KeySetting, AddressSetting: o.AddressSetting,
	}
	return wire.NewClient(api, server, o.ID), nil
}
