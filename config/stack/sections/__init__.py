"""One model for each section of the stack file, such as `olympiad:seats`."""
