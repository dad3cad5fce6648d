package batching

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/pkoukk/tiktoken-go"
	"github.com/pkoukk/tiktoken-go-loader/assets"
)

// wordPattern is the part of o200k_base that cuts text into words before their bytes are merged into tokens.
const wordPattern = `[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?i:'s|'t|'re|'ve|'m|'ll|'d)?` +
	`|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?` +
	`|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+`

const tokensInTable = 200_000

// encoding loads the embedded table once. The table is compiled in, so loading cannot fail.
//
// It does not use tiktoken.GetEncoding, which takes longer than all the rest of a small review, much of that
// in preparing to decode. That work is done on the ranks that an encoder is made with, so this one is made
// with none, and they are added afterwards. It cannot decode. A test compares it with the library's own.
var encoding = sync.OnceValue(func() *tiktoken.Tiktoken {
	ranks := make(map[string]int, tokensInTable)
	core, err := tiktoken.NewCoreBPE(ranks, nil, wordPattern)
	if err == nil {
		err = readRanks(ranks)
	}
	if err != nil {
		panic(fmt.Sprintf("batching: embedded token table: %v", err))
	}
	return tiktoken.NewTiktoken(core, nil, nil)
})

// readRanks fills ranks from the table, where each line is a token in base64, a space, and its rank.
func readRanks(ranks map[string]int) error {
	table, err := assets.Assets.ReadFile("o200k_base.tiktoken")
	if err != nil {
		return err
	}
	// The tokens are parts of one string, which spares the garbage collector an object for each.
	var tokens strings.Builder
	tokens.Grow(len(table) / 2)
	var token []byte
	for line := range bytes.Lines(table) {
		encoded, rank, _ := bytes.Cut(bytes.TrimSpace(line), []byte(" "))
		token, err = base64.StdEncoding.AppendDecode(token[:0], encoded)
		if err != nil {
			return err
		}
		start := tokens.Len()
		tokens.Write(token)
		ranks[tokens.String()[start:]], err = strconv.Atoi(string(rank))
		if err != nil {
			return err
		}
	}
	return nil
}
