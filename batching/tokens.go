// Package batching counts tokens, packs files into batches that fit a call, and
// keeps a review inside its budget.
package batching

import (
	"fmt"
	"iter"
	"sync"
	"unicode"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
)

// encoding loads the embedded table once. It cannot fail in a binary that links.
var encoding = sync.OnceValue(func() *tiktoken.Tiktoken {
	tiktoken.SetBpeLoader(loader.NewOfflineLoader())
	enc, err := tiktoken.GetEncoding(tiktoken.MODEL_O200K_BASE)
	if err != nil {
		panic(fmt.Sprintf("batching: embedded token table: %v", err))
	}
	return enc
})

// Tokens counts text in OpenAI's o200k_base encoding, offline and in linear
// time. Special tokens are ordinary text. Very long runs of one kind of
// character may be counted slightly high.
func Tokens(text string) int {
	n := 0
	for piece := range pieces(text) {
		n += len(encoding().EncodeOrdinary(piece))
	}
	return n
}

const (
	longestRun   = 256      // the encoder is quadratic in an unbroken run
	longestPiece = 16 << 10 // and holds several copies of what it is given
)

// pieces cuts text inside long runs, and otherwise at a change of character
// class now and then.
func pieces(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, runStart, last := 0, 0, other
		for i, r := range text {
			class := classOf(r, last)
			if class != last {
				runStart, last = i, class
			}
			if i-runStart >= longestRun || i == runStart && i-start >= longestPiece {
				if !yield(text[start:i]) {
					return
				}
				start, runStart = i, i
			}
		}
		yield(text[start:])
	}
}

type class int

const (
	other class = iota
	letter
	digit
	space
)

func classOf(r rune, last class) class {
	switch {
	case unicode.IsLetter(r):
		return letter
	case unicode.IsNumber(r):
		return digit
	case (r == '\n' || r == '\r') && last == other, unicode.IsMark(r):
		return last // the encoder keeps these in the run before them
	case unicode.IsSpace(r):
		return space
	}
	return other
}
