package model

import "errors"

// ErrSpec is wrapped by the error for a model's name that could work on no machine, unlike one that only lacks a key here.
var ErrSpec = errors.New("unknown model")
