package export

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"audition/engine/eval"
	"audition/engine/report/internal/analysis/triage"
	"audition/internal/attempts"
	"audition/internal/plain"
	"audition/internal/values"
	"audition/internal/wording"
)

type (
	junitCounts struct {
		Name     string  `xml:"name,attr"`
		Tests    int     `xml:"tests,attr"`
		Failures int     `xml:"failures,attr"`
		Errors   int     `xml:"errors,attr"`
		Time     seconds `xml:"time,attr"`
	}
	junitReport struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suites []junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		junitCounts
		Cases    []junitCase `xml:"testcase"`
		Warnings string      `xml:"system-err,omitempty"`
	}
	junitCase struct {
		Name    string      `xml:"name,attr"`
		Class   string      `xml:"classname,attr"`
		Time    seconds     `xml:"time,attr"`
		Failure *junitFault `xml:"failure"`
		Error   *junitFault `xml:"error"`
		Skipped *junitFault `xml:"skipped"`
		Notes   string      `xml:"system-out,omitempty"`
	}
	junitFault struct {
		Message string `xml:"message,attr"`
		Type    string `xml:"type,attr"`
		Details string `xml:",chardata"`
	}
)

// seconds is written without an exponent, which JUnit readers refuse.
type seconds float64

func (s seconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", float64(s)), nil }

func (j *junitCounts) add(c *junitCase) {
	j.Tests++
	j.Failures += values.OneIf(c.Failure != nil)
	j.Errors += values.OneIf(c.Error != nil)
	j.Time += c.Time
}

// writeJUnit gives a test suite for each target and a test case for each conversation.
func writeJUnit(w io.Writer, from Source) error {
	class := classPart(cmp.Or(from.Outline.Origin.Name, from.Header.Name))
	cases := make(map[string][]junitCase)
	view, err := survey(from, func(part *eval.Session) {
		for _, p := range attempts.ByScript(part) {
			for _, c := range p.Attempts {
				testCase := junitCaseOf(c, len(p.Attempts) > 1)
				testCase.Class = class + "." + classPart(p.Target)
				testCase.Notes = strings.Join(from.Labels.linesOf(c.Key), "\n")
				cases[p.Target] = append(cases[p.Target], testCase)
			}
		}
	})
	if err != nil {
		return err
	}
	report := junitReport{junitCounts: junitCounts{Name: plain.Line(from.Header.Name)}}
	for _, target := range view.Targets {
		suite := junitSuite{
			junitCounts: junitCounts{Name: plain.Line(target.Name)},
			Cases:       cases[target.Name],
			Warnings:    strings.Join(view.warningsOf(target.Name), "\n"),
		}
		for i := range suite.Cases {
			suite.add(&suite.Cases[i])
			report.add(&suite.Cases[i])
		}
		report.Suites = append(report.Suites, suite)
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	if err := encoder.Encode(report); err != nil {
		return err
	}
	_, err = fmt.Fprintln(w)
	return err
}

// classPart has no dot, at which CI systems split a class name into package and class.
func classPart(name string) string { return strings.ReplaceAll(plain.Line(name), ".", "_") }

func junitCaseOf(c *eval.Conversation, repeated bool) junitCase {
	testCase := junitCase{Name: plain.Line(c.Script), Time: seconds(c.Took.Duration().Seconds())}
	if repeated {
		testCase.Name += fmt.Sprintf(" (attempt %d)", c.Attempt)
	}
	switch c.Status {
	case eval.Passed:
	case eval.Failed:
		testCase.Failure = junitFaultOf(c)
	case eval.Errored:
		testCase.Error = junitFaultOf(c)
	case eval.Skipped:
		testCase.Skipped = &junitFault{Message: "opened to be read, and not judged", Type: string(eval.Skipped)}
	default:
		// As a skipped case it would leave an unfinished run looking green.
		testCase.Error = &junitFault{Message: "did not finish", Type: string(eval.Pending)}
	}
	return testCase
}

func junitFaultOf(c *eval.Conversation) *junitFault {
	o := triage.FirstFault(c)
	return &junitFault{
		Message: wording.Place(o.Turn) + ": " + ScoreText(o.Blamed.Score),
		Type:    plain.Line(o.Blamed.Signature),
		Details: strings.Join(Explain(c), "\n"),
	}
}
