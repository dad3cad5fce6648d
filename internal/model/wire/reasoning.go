package wire

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	allReasoningProblem = "the model spent its whole length limit on reasoning; " +
		"raise model.answer_tokens, or lower model.effort"
	onlyReasoningProblem = "the reply was empty, and all that the model wrote was reasoning (reasoning_content); " +
		"check the server's reasoning parser"
)

// isReasoning reports whether a part of some type holds reasoning.
func isReasoning(kind string) bool {
	return strings.HasPrefix(kind, "thinking") || strings.HasPrefix(kind, "reasoning")
}

// AddReasoningOf adds the reasoning that a chat message carries beside its content.
// Some servers send it under both names.
func (a *Answer) AddReasoningOf(message gjson.Result) {
	before := a.reasoning.Len()
	a.AddReasoning(message.Get("reasoning_content"))
	if a.reasoning.Len() == before {
		a.AddReasoning(message.Get("reasoning"))
	}
}

func (a *Answer) addReasoningPart(part gjson.Result) {
	for _, field := range []string{"thinking", "text", "content"} {
		a.AddReasoning(part.Get(field))
	}
}

// AddReasoning adds reasoning, which may be a string or a list of parts.
func (a *Answer) AddReasoning(reasoning gjson.Result) {
	for _, part := range reasoning.Array() {
		a.reasoning.WriteString(part.Str)
		a.reasoning.WriteString(part.Get("text").Str)
	}
}

// answerInReasoning finds the answer when a server has labelled the whole reply as reasoning. Only
// one JSON object with nothing around it is taken: among prose it may be a draft.
func answerInReasoning(reasoning string) (text, problem string) {
	text = strings.Trim(strings.TrimSpace(reasoning), "`")
	text = strings.TrimSpace(strings.TrimPrefix(text, "json"))
	if !strings.HasPrefix(text, "{") || !json.Valid([]byte(text)) {
		return "", onlyReasoningProblem
	}
	return text, ""
}
