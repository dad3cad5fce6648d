package config

import "github.com/lensgate/lensgate/gate"

// The plain names of the modes. What is stored, and JSON, have the values of [gate.Mode].
const (
	onRequest gate.Mode = "on_request"
	required  gate.Mode = "required"
)

// ParseMode reads a mode by either of its names, or one of some other words.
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
