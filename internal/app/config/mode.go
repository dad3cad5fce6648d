package config

import "github.com/lensgate/lensgate/gate"

// These are the names of the modes that people see. The store and JSON keep the values of [gate.Mode].
const (
	onRequest gate.Mode = "on_request"
	required  gate.Mode = "required"
)

// ParseMode reads a mode by either of its names, or one of the words in others.
func ParseMode(text string, others ...gate.Mode) (gate.Mode, error) {
	if mode, err := OneOf("mode", text, Modes); err == nil {
		return mode, nil
	}
	mode, err := OneOf("mode", text, append([]gate.Mode{onRequest, required}, others...))
	switch mode {
	case onRequest:
		return gate.LowHigh, nil
	case required:
		return gate.Separate, nil
	}
	return mode, err
}

// ModeName returns a mode's plain name.
func ModeName(mode gate.Mode) string {
	if mode == gate.Separate {
		return string(required)
	}
	return string(onRequest)
}
