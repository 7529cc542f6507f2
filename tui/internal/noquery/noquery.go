// Package noquery keeps Bubble Tea from asking the terminal for its background
// at start-up, which stalls for five seconds where nothing answers.
//
// Go initialises ready packages in the order of their paths. This one must
// therefore sort before github.com/charmbracelet, and import only Lip Gloss.
package noquery

import "github.com/charmbracelet/lipgloss"

func init() { lipgloss.SetHasDarkBackground(true) }
