"""The verdict as a document, and the printed forms of jobs, trees and incidents: text, Markdown and JSON."""
