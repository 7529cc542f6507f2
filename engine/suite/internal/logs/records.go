// Package logs reads recorded conversations: chat messages, requests with their responses, OTLP JSON and
// Langfuse's exports. It finds the records of each conversation, and leaves their content to message and spans.
package logs

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"audition/engine/suite/internal/doc"
	"audition/internal/files"
)

// record is one line of JSON Lines, or one item of a file that is a list.
type record struct {
	line int
	json string
	// damage says why it cannot be read. Fatal means that nothing after it can be read either.
	damage error
	fatal  bool
}

var errNotUTF8 = errors.New("is not UTF-8 text; save it with the encoding UTF-8")

// recordsOf reads a file as a stream.
func recordsOf(name string, file io.Reader) iter.Seq[record] {
	r := bufio.NewReaderSize(files.Text(file), 1<<20)
	head, _ := r.Peek(r.Size()) // A failure comes again when the rest is read.
	head = bytes.TrimSpace(head)
	if hasLines(name, head) {
		return func(yield func(record) bool) { readLines(r, yield) }
	}
	isList := bytes.HasPrefix(head, []byte("["))
	return func(yield func(record) bool) { readValues(r, isList, yield) }
}

// hasLines tells JSON Lines, which collectors also write into .json and .log files, from JSON that spans lines.
func hasLines(name string, head []byte) bool {
	first, rest, _ := bytes.Cut(head, []byte("\n"))
	first = bytes.TrimSpace(first)
	switch extension := strings.ToLower(filepath.Ext(name)); {
	case len(first) == 1:
		return false
	case extension == ".jsonl" || extension == ".ndjson":
		return true
	default:
		return bytes.HasPrefix(first, []byte("{")) && bytes.HasPrefix(bytes.TrimLeft(rest, "\r\n"), []byte("{"))
	}
}

func readLines(r io.Reader, yield func(record) bool) {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 1<<16), doc.MaxBytes)
	lines.Split(scanLines)
	line := 1
	for ; lines.Scan(); line++ {
		// Files that were joined keep their byte-order marks.
		text := strings.TrimSpace(files.Decode(lines.Bytes(), ""))
		found := record{line: line}
		switch {
		case len(text) == 0:
			continue
		case !utf8.Valid(lines.Bytes()):
			found.damage = errNotUTF8
		case !json.Valid([]byte(text)):
			found.damage = fmt.Errorf("is not valid JSON: %w", json.Unmarshal([]byte(text), new(json.RawMessage)))
		default:
			found.json = text
		}
		if !yield(found) {
			return
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		yield(record{line: line, fatal: true, damage: fmt.Errorf("this line is longer than the limit of %d MiB", doc.MaxBytes>>20)})
	} else if err != nil {
		yield(record{line: line, fatal: true, damage: err})
	}
}

// scanLines also ends a line at a lone carriage return.
func scanLines(data []byte, atEOF bool) (int, []byte, error) {
	first, _, _ := bytes.Cut(data, []byte("\n"))
	if line, _, lone := bytes.Cut(bytes.TrimRight(first, "\r"), []byte("\r")); lone {
		return len(line) + 1, line, nil
	}
	return bufio.ScanLines(data, atEOF)
}

// lineCounter counts the line ends that are written to it.
type lineCounter int

func (c *lineCounter) Write(data []byte) (int, error) {
	*c += lineCounter(bytes.Count(data, []byte("\n")))
	return len(data), nil
}

// readValues reads values that stand in a row, taking a list item by item.
func readValues(r io.Reader, isList bool, yield func(record) bool) {
	var fetched lineCounter
	decoder := json.NewDecoder(io.TeeReader(r, &fetched))
	line := func() int {
		var ahead lineCounter
		_, _ = io.Copy(&ahead, decoder.Buffered()) // from memory
		return 1 + int(fetched-ahead)
	}
	if isList {
		_, _ = decoder.Token() // the bracket that was seen
	}
	for {
		var raw json.RawMessage
		var err error
		more := decoder.More()
		start := line()
		if isList && !more {
			_, err = decoder.Token()
			if err == nil {
				isList = false
				continue
			}
		} else if err = decoder.Decode(&raw); errors.Is(err, io.EOF) && !isList {
			return
		}
		if err != nil {
			yield(record{line: start, fatal: true, damage: fmt.Errorf("is not valid JSON from here on: %w; look for a missing or extra comma, quote or bracket", err)})
			return
		}
		found := record{line: line() - bytes.Count(raw, []byte("\n")), json: string(raw)}
		if !utf8.Valid(raw) {
			found.damage = errNotUTF8
		}
		if !yield(found) {
			return
		}
	}
}
