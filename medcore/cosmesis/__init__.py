"""Aesthetic outcome after breast-conserving treatment."""
