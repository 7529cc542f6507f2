package export

import (
	"cmp"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"audition/engine/eval"
	"audition/engine/report/internal/analysis/labels"
	"audition/internal/plain"
	"audition/internal/values"
	"audition/internal/wording"
)

const csvHeader = "script,target,attempt,status,turn,user_message,agent_reply,reference_reply,latency_ms," +
	"check,check_status,value,threshold,advisory,reason,tool_calls,steps,state,label_score,label_category,note"

// writeCSV gives a row for each score, and one for a turn or a conversation that has none.
func writeCSV(w io.Writer, from Source) error {
	out := csv.NewWriter(w)
	_ = out.Write(strings.Split(csvHeader, ",")) // Error reports a failed write.
	err := from.eachConversation(false, func(c *eval.Conversation) {
		if c.Confirming {
			return
		}
		for _, row := range csvRows(c, from.Labels) {
			_ = out.Write(row)
		}
	})
	out.Flush()
	return cmp.Or(err, out.Error())
}

func csvRows(c *eval.Conversation, given Labels) [][]string {
	var rows [][]string
	conversation := []string{csvText(c.Script), csvText(c.Target), strconv.Itoa(c.Attempt), csvText(string(c.Status))}
	add := func(turn []string, scores []eval.Score, reply *eval.Reply, note *labels.Note) {
		activity := []string{csvJSON(reply.ToolCalls, len(reply.ToolCalls) > 0), csvJSON(stepsOf(reply), len(reply.ToolCalls) > 0), csvJSON(reply.State, reply.State != nil)}
		note = cmp.Or(note, &labels.Note{})
		activity = append(activity, csvNumber(note.Score), csvText(note.Category), csvText(note.Text))
		if len(scores) == 0 {
			rows = append(rows, slices.Concat(conversation, turn, make([]string, 6), activity))
		}
		for _, score := range scores {
			rows = append(rows, slices.Concat(conversation, turn, []string{
				csvText(score.Name), csvText(string(score.Status)), csvNumber(score.Value), csvNumber(score.Threshold),
				strconv.FormatBool(score.Advisory), csvText(score.Reason),
			}, activity))
		}
	}
	for i := range c.Turns {
		turn := &c.Turns[i]
		var reference, latency string
		if turn.ReferenceReply != nil {
			reference = csvText(*turn.ReferenceReply)
		}
		if turn.Latency > 0 {
			latency = wording.Number(float64(turn.Latency), 3)
		}
		add([]string{strconv.Itoa(i + 1), csvText(turn.UserMessage), csvText(turn.Text), reference, latency}, turn.Scores, &turn.Reply, given.At(c.Key, i+1))
	}
	if note := given.At(c.Key, eval.WholeConversation); len(c.Scores) > 0 || len(c.Turns) == 0 || note != nil {
		add(make([]string, 5), c.Scores, &eval.Reply{}, note)
	}
	return rows
}

func csvJSON[T any](value T, present bool) string {
	if !present {
		return ""
	}
	return csvText(values.JSONText(value))
}

func csvNumber(value *float64) string {
	if value == nil {
		return ""
	}
	return wording.Number(*value, 6)
}

// csvText shows control codes, keeps tabs, and puts an apostrophe before what a spreadsheet would take for a formula.
func csvText(text string) string {
	pieces := strings.Split(text, "\t")
	for i, piece := range pieces {
		pieces[i] = plain.Text(piece)
	}
	text = strings.Join(pieces, "\t")
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, unicode.IsSpace))
	if strings.ContainsRune("=+-@＝＋－＠", first) || strings.HasPrefix(text, "\t") {
		return "'" + text
	}
	return text
}
