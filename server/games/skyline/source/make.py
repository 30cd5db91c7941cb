"""Makes all of ../art: blender --background --python source/make.py"""
import importlib
import os
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))

for part in ("level", "models", "sounds"):
    importlib.import_module(part).make()
