"""What a project says that it needs: requirement files, lock files, Dockerfiles, READMEs."""
