"""The dashboard: `streamlit run app.py`."""

from fairaudit.dashboard.page_frame import navigate

navigate()
