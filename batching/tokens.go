// Package batching counts tokens, packs files into batches that fit a call, and
// keeps a review inside its budget.
package batching

import (
	"fmt"
	"iter"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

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

// counted remembers the counts of short pieces, of which code has few kinds. It
// changes how long counting takes, and never its result.
var counted = struct {
	sync.RWMutex
	pieces map[string]int
}{pieces: map[string]int{}}

const (
	longestRun        = 256 // the encoder is quadratic in an unbroken run
	longestRemembered = 48
	mostRemembered    = 200_000
)

// Tokens counts text in OpenAI's o200k_base encoding, offline and in linear
// time. Special tokens are ordinary text. Very long runs of one kind of
// character may be counted slightly high.
func Tokens(text string) int {
	n, unknown := 0, map[string]int{}
	counted.RLock()
	for piece := range pieces(text) {
		if tokens, ok := counted.pieces[piece]; ok {
			n += tokens
		} else {
			unknown[piece]++
		}
	}
	counted.RUnlock()
	if len(unknown) == 0 {
		return n
	}

	for piece, times := range unknown {
		tokens := len(encoding().EncodeOrdinary(piece))
		n, unknown[piece] = n+times*tokens, tokens
	}
	counted.Lock()
	defer counted.Unlock()
	for piece, tokens := range unknown {
		if len(piece) <= longestRemembered && len(counted.pieces) < mostRemembered {
			counted.pieces[strings.Clone(piece)] = tokens
		}
	}
	return n
}

// pieces cuts text where no token can span the cut, and inside long runs.
func pieces(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, runStart, digits, last, previous := 0, 0, 0, other, rune(0)
		for i, r := range text {
			class := classOf(r, last)
			cut := i-runStart >= longestRun && class == last
			if class != last {
				// A word keeps its 's, and takes one character before it; a number takes none.
				cut = last == letter && r != '\'' || last == digit || class == digit && (last != space || previous == '\n')
				cut = cut && !unicode.IsMark(previous) || previous == '\n' && class == letter
				runStart, last = i, class
			}
			// The encoder takes digits in threes, so line numbers have few kinds of piece.
			if digits++; class != digit {
				digits = 0
			} else if digits > 1 {
				cut = digits%3 == 1
			}
			if previous = r; cut || i-start >= 8*longestRun {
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
	case r|0x20 >= 'a' && r|0x20 <= 'z', r >= utf8.RuneSelf && unicode.IsLetter(r):
		return letter
	case unicode.IsNumber(r):
		return digit
	case (r == '\n' || r == '\r') && last == other, r >= utf8.RuneSelf && last != digit && unicode.IsMark(r):
		return last // the encoder keeps these in the run before them
	case unicode.IsSpace(r):
		return space
	}
	return other
}
