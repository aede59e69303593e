"""Files: TOML scenes, read and written, and effects from Particle Designer and cocos2d."""
