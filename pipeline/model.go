package pipeline

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/internal/review/mask"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// A Model makes one attempt at one call. The pipeline does the retrying and the
// accounting, guided by [CallError]; any other error fails the call at its
// worst-case cost.
type Model interface {
	Complete(ctx context.Context, call Call) (Response, error)
}

// A Call is one request to a model.
type Call struct {
	Lens         string
	Model        string // its name
	Messages     []Message
	Schema       string // the JSON Schema of the reply
	AnswerTokens int
	// SharedBytes is how much of the first user message other calls or turns start with too.
	// A provider's cache breakpoint belongs there. With 0, nothing is worth caching.
	SharedBytes int
}

// A Message is one turn of a conversation.
type Message struct {
	Role    string // system, user or assistant
	Content string
}

// A Response is what a model sent back.
type Response struct {
	Text string
	// Problem says why Text is not a whole answer: it was cut off, refused or filtered.
	Problem string
	CutOff  bool // by the limit on its length
	// The server's own counts. InputTokens is 0 if it gave none, and OutputTokens may
	// then be an estimate that takes in reasoning.
	InputTokens, CachedInputTokens, OutputTokens int
	// CacheWriteTokens were written to the provider's cache. Like the cached tokens,
	// they are a part of InputTokens.
	CacheWriteTokens int
}

// A CallError is a failed attempt, and what to do about it.
type CallError struct {
	Message string
	Retry   bool          // another attempt may succeed
	After   time.Duration // how long the server asked us to wait
	Limited bool          // it met a rate limit, which other calls would meet too
	Fatal   bool          // no other call can succeed either: a bad key, no credit
	Silent  bool          // the server stopped sending, or never began
	Free    bool          // the server did not take the call, so it cost nothing
}

func (e *CallError) Error() string { return e.Message }

// sender adapts a model to package calls, whose types the public API may not name.
// A model's complaints end up in the report and may quote its key, so they are masked.
func sender(model Model, masker mask.Masker) calls.Send {
	return func(ctx context.Context, call calls.Call) (calls.Response, error) {
		response, err := model.Complete(ctx, publicCall(call))
		if response.CutOff && response.Problem == "" {
			response.Problem = "the reply was cut off at its length limit"
		}
		if response.Problem != "" {
			response.Problem = masker.Any(response.Problem)
		}
		return calls.Response(response), internalError(err, masker)
	}
}

func internalError(err error, masker mask.Masker) error {
	if err == nil {
		return nil
	}
	var failed *CallError
	if errors.As(err, &failed) {
		if failed == nil {
			return errors.New("the model returned a nil *CallError as its error; it should return a plain nil")
		}
		converted := calls.Error(*failed)
		converted.Message = masker.Any(err.Error())
		return &converted
	}
	masked := masker.Any(err.Error())
	if masked != err.Error() {
		return errors.New(masked)
	}
	return err
}

func publicCall(c calls.Call) Call {
	call := Call{Lens: c.Lens, Model: c.Model, Schema: c.Schema, AnswerTokens: c.AnswerTokens, SharedBytes: c.SharedBytes}
	for _, m := range c.Messages {
		call.Messages = append(call.Messages, Message(m))
	}
	return call
}

// models returns the models that the request may call.
func (req *Request) models() calls.Models {
	models := calls.Models{Main: calls.Model(req.Model), ByLens: map[string]calls.Model{}}
	for id, m := range req.LensModels {
		runs := slices.ContainsFunc(req.Lenses, func(l lenses.Lens) bool { return l.ID == id })
		if runs || id == report.SynthesisLens || id == report.CheckLens {
			models.ByLens[id] = calls.Model(m)
		}
	}
	if req.Fallback != nil {
		fallback := calls.Model(*req.Fallback)
		models.Fallback = &fallback
	}
	return models
}
