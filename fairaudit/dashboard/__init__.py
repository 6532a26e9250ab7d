"""Streamlit state and widgets: the only subpackage that imports streamlit."""
