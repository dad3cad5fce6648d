package wire

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/lensgate/lensgate/pipeline"
)

// BytesPerToken bounds a reply's size: no answer within its token limit comes near it.
const BytesPerToken = 16

// CutOffProblem is the problem of a reply that reached its limit.
const CutOffProblem = "the reply was cut off at its length limit (model.answer_tokens)"

// An Answer collects a reply, whether it comes as a stream or in one piece.
type Answer struct {
	limit  int // in tokens
	onText func()

	text          strings.Builder
	reasoning     strings.Builder
	refused       bool
	reason        string // why it ended, in the server's word
	usage         usage
	reportedError []byte // an error that came after "200 OK"

	inOnePiece bool
	ended      bool // the server has said that the reply is over
	closed     bool // there is nothing more to read
	overran    bool // we stopped reading, as the server ignored the limit
}

// AddContent adds text, which may be a string, a part, or a list of parts. A part's
// type says whether it belongs to the answer, the reasoning or a refusal.
func (a *Answer) AddContent(content gjson.Result) {
	for _, part := range content.Array() {
		kind := part.Get("type").Str
		switch {
		case part.Type == gjson.String:
			a.addText(part.Str)
		case isReasoning(kind):
			a.addReasoningPart(part)
		case kind == "refusal":
			a.Refuse()
		case kind == "" || kind == "text" || kind == "output_text" || kind == "text_delta":
			a.addText(part.Get("text").Str)
		}
	}
}

func (a *Answer) addText(text string) {
	if text == "" || a.overran {
		return
	}
	a.text.WriteString(text)
	if a.inOnePiece {
		return
	}
	a.onText()
	if a.text.Len() > a.limit*BytesPerToken {
		a.overran = true
		a.closed = true
	}
}

// HasText reports whether any of the answer itself has come.
func (a *Answer) HasText() bool { return a.text.Len() > 0 }

// HasReasoning reports whether any reasoning has come.
func (a *Answer) HasReasoning() bool { return a.reasoning.Len() > 0 }

func (a *Answer) hasBegun() bool { return a.HasText() || a.HasReasoning() }

// Refuse records that the model would not answer.
func (a *Answer) Refuse() { a.refused = true }

// Finish records why the reply ended. An empty reason means that it has not ended yet.
func (a *Answer) Finish(reason string) {
	if reason == "" || reason == "null" {
		return
	}
	a.ended = true
	// Gateways add a "stop" of their own after the provider's reason.
	if endings[a.reason] == whole {
		a.reason, _, _ = strings.Cut(strings.ToLower(reason), ":") // some add the provider's own word after a colon
	}
}

// Close records the last event of a stream.
func (a *Answer) Close() {
	a.ended = true
	a.closed = true
}

// An ending is how a reply ended, in terms that are the same for every API.
type ending int

const (
	whole ending = iota
	cutOff
	filtered
	refused
	interrupted
)

// endings has the reasons, from all the APIs, that mean that a reply is not whole.
var endings = map[string]ending{
	"length": cutOff, "max_tokens": cutOff, "max_output_tokens": cutOff,
	"model_length": cutOff, "model_context_window_exceeded": cutOff,

	"content_filter": filtered, "content_filtered": filtered, "guardrail_intervened": filtered,
	"safety": filtered, "recitation": filtered, "prohibited_content": filtered,

	"refusal": refused,

	"error": interrupted, "abort": interrupted, "insufficient_system_resource": interrupted,
	"pause_turn": interrupted, "schema_enforcement_failed": interrupted,
	"incomplete": interrupted, "failed": interrupted, "cancelled": interrupted,
	"in_progress": interrupted, "queued": interrupted,
}

func (a *Answer) ending() ending {
	switch {
	case a.refused:
		return refused
	case a.overran:
		return cutOff
	case a.reason == "" && a.limit > 0 && a.usage.output == a.limit:
		return cutOff // the server gave no reason, but the reply used every token allowed
	}
	return endings[a.reason]
}

// usageOnly returns a response that has only the usage. A count from the middle of a stream is too low, and
// is left out so that the pipeline makes its own estimate, from the output that we saw.
func (a *Answer) usageOnly() pipeline.Response {
	const usualBytesPerToken = 4
	counted := a.usage.response()
	leavesOutReasoning := counted.OutputTokens <= 1 && a.reasoning.Len() > BytesPerToken
	if a.ended && !a.overran && counted.InputTokens > 0 && !leavesOutReasoning {
		return counted
	}
	return pipeline.Response{OutputTokens: max(a.usage.output, (a.text.Len()+a.reasoning.Len())/usualBytesPerToken)}
}

func (a *Answer) response() pipeline.Response {
	r := a.usageOnly()
	r.Text = a.text.String()
	blank := strings.TrimSpace(r.Text) == ""
	switch a.ending() {
	case refused:
		r.Problem = "the model refused to answer"
	case filtered:
		r.Problem = "the provider's content filter stopped the reply"
	case interrupted:
		r.Problem = "the provider ended the reply with an error (" + a.reason + ")"
	case cutOff:
		r.CutOff = true
		r.Problem = CutOffProblem
		if blank && !a.overran {
			r.Problem = allReasoningProblem
		}
	case whole:
		calledATool := slices.Contains([]string{"tool_calls", "tool_use", "function_call"}, a.reason)
		if blank && calledATool {
			r.Problem = "the model called a tool in place of a reply"
		} else if blank && a.HasReasoning() {
			r.Text, r.Problem = answerInReasoning(a.reasoning.String())
		}
	}
	return r
}
