// Package files is how Audition reads and writes: bytes as text, .env files, and files that appear whole or not at all.
package files

import (
	"io"
	"mime"
	"os"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode turns the answer of a bot, a tool or a program into text: by its byte-order mark, or else
// by the charset in contentType, which may be "", or else as UTF-8. A bad byte becomes U+FFFD.
func Decode(answer []byte, contentType string) string {
	_, parameters, _ := mime.ParseMediaType(contentType)
	charset, err := htmlindex.Get(parameters["charset"])
	if err != nil {
		charset = unicode.UTF8
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(charset.NewDecoder()), answer) // decoders never fail
	return string(text)
}

// Text reads a file as UTF-8, or as its byte-order mark says. Bad bytes pass unchanged, so that a parser can name their line.
func Text(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

// ReadText is Text for a whole file.
func ReadText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(Text(file))
	return string(text), err
}
