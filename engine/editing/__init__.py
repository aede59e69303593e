"""The editor's model, which needs no window: a document, its outline, its fields and a preview.

`document.SceneDocument` is the place to start. The player's tuning panel uses it too.
"""
