// Package report answers questions about sessions: how each target did, what
// changed between two runs, why conversations failed, and whether a judge agrees
// with people. It also writes sessions out. Nothing here changes a session or calls a service.
//
// The rule of a comparison is in audition/internal/gate, and a scoreboard's figures are in audition/internal/scoreboard.
// The rest is done in internal/analysis, which yields figures, and internal/render, which yields words and files.
package report
