package pipeline

import (
	"context"
	"time"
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
	// SharedBytes is how much of the first user message other calls start with too.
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
	// The server's own counts. InputTokens is 0 if it gave none.
	InputTokens, CachedInputTokens, OutputTokens int
	// CacheWriteTokens were written to the provider's cache. Like the cached tokens,
	// they are a part of InputTokens.
	CacheWriteTokens int
}

// A CallError is a failed attempt, and what to do about it.
type CallError struct {
	Message string
	Retry   bool          // it may pass
	After   time.Duration // how long the server asked us to wait
	Limited bool          // by a rate limit, which other calls would meet too
	Fatal   bool          // no other call can succeed either: a bad key, no credit
	Silent  bool          // the server stopped sending, or never began
	Free    bool          // the server did not take the call, so it cost nothing
}

func (e *CallError) Error() string { return e.Message }
