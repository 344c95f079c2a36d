"""The audit: can this player be beaten?"""
