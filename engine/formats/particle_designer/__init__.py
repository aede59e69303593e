"""Imports the .pex and .plist effects of Particle Designer and cocos2d."""
