// Package seeing tests, through the real binary, what a real Chromium and a real gopls show the model.
package seeing
