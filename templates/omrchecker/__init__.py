"""Importing the templates of OMRChecker, an open-source bubble sheet reader."""
