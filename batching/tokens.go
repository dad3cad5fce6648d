// Package batching counts tokens, packs files into batches that fit a call, and
// keeps a review inside its budget.
package batching

import (
	"iter"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// tokenCache caches the token counts of short pieces, which code repeats often. It
// changes how long counting takes, and never its result.
var tokenCache = struct {
	sync.RWMutex
	pieces map[string]int
}{pieces: map[string]int{}}

const (
	longestRun         = 256 // the encoder is quadratic in an unbroken run
	longestCachedPiece = 48
	mostCachedPieces   = 200_000
)

// Tokens counts text in OpenAI's o200k_base encoding, offline and in linear
// time. Special tokens are ordinary text. Very long runs of one kind of
// character may be counted slightly high.
func Tokens(text string) int {
	n := 0
	unknown := map[string]int{} // how often each piece that is not in the cache occurs
	tokenCache.RLock()
	for piece := range pieces(text) {
		if tokens, ok := tokenCache.pieces[piece]; ok {
			n += tokens
		} else {
			unknown[piece]++
		}
	}
	tokenCache.RUnlock()
	if len(unknown) == 0 {
		return n
	}

	encoded := make(map[string]int, len(unknown))
	for piece, times := range unknown {
		encoded[piece] = len(encoding().EncodeOrdinary(piece))
		n += times * encoded[piece]
	}
	tokenCache.Lock()
	defer tokenCache.Unlock()
	for piece, tokens := range encoded {
		if len(piece) <= longestCachedPiece && len(tokenCache.pieces) < mostCachedPieces {
			tokenCache.pieces[strings.Clone(piece)] = tokens
		}
	}
	return n
}

// pieces cuts text where no token can span the cut, and inside long runs.
func pieces(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var (
			start    int   // of the current piece
			runStart int   // of the current run of characters of one class
			digits   int   // how many digits in a row end at the current character
			last     class // of the previous character
			previous rune
		)
		for i, r := range text {
			class := classOf(r, last)
			cut := i-runStart >= longestRun
			if class != last {
				cut = isTokenBoundary(previous, r, last, class)
				runStart = i
			}
			if class == digit {
				digits++
			} else {
				digits = 0
			}
			// The encoder takes digits in threes. Cutting there too keeps line numbers from filling the cache.
			if digits > 1 {
				cut = digits%3 == 1
			}
			previous, last = r, class
			if cut || i-start >= 8*longestRun {
				if !yield(text[start:i]) {
					return
				}
				start, runStart = i, i
			}
		}
		yield(text[start:])
	}
}

// isTokenBoundary reports whether the encoder starts a new token between two characters of different classes.
func isTokenBoundary(left, right rune, leftClass, rightClass class) bool {
	if left == '\n' && rightClass == letter {
		return true
	}
	// A word's token may include an 's after it and one character before it. A number's has only digits.
	endsWord := leftClass == letter && right != '\''
	endsNumber := leftClass == digit
	startsNumber := rightClass == digit && (leftClass != space || left == '\n')
	return (endsWord || endsNumber || startsNumber) && !unicode.IsMark(left)
}

// A class is a kind of character, as the encoder tells them apart.
type class int

const (
	other class = iota
	letter
	digit
	space
)

// classOf returns the class of a character that follows one of the class last.
func classOf(r rune, last class) class {
	switch {
	case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', r >= utf8.RuneSelf && unicode.IsLetter(r):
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
